from georag_li.cli import app

app(prog_name="georag")
