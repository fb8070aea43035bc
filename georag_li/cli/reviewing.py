"""The commands that show and mend what is in doubt."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from georag_li.cli.common import AsJson, Db, app, open_kb, plain_errors

MAX_CAUSES = 3  # listed for a file


@app.command()
def status(
    db: Db,
    source: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="One file's measures, problems and history.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show every file's state, and why."""
    from georag_li.cli.answers import harmless

    with plain_errors():
        knowledge_base = open_kb(db)
        if source is not None:
            print(json.dumps(knowledge_base.inspect(source), ensure_ascii=False, indent=1))
        elif as_json:
            states = [
                {"source": s.name, "status": s.status, "problems": list(map(asdict, s.problems))}
                for s in knowledge_base.files()
            ]
            print(json.dumps(states, ensure_ascii=False, indent=1))
        else:
            for state in knowledge_base.files():
                worst = sorted(state.problems, key=lambda problem: problem.status != state.status)
                causes = [f"{f'p. {p.page}: ' if p.page else ''}{p.message}" for p in worst[:MAX_CAUSES]]
                causes += [f"and {len(worst) - MAX_CAUSES} more"] if len(worst) > MAX_CAUSES else []
                print(
                    harmless("\n".join([f"{state.status:<13}{state.name}", *(f"{'':<15}{cause}" for cause in causes)]))
                )


@app.command()
def review(
    db: Db,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="[default: any free one]", show_default=False)
    ] = 0,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the queue as CSV instead.")] = None,
    verdicts: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Take a filled-in queue.", exists=True)
    ] = None,
    labels: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the verdicts as gold labels.")] = None,
) -> None:
    """Serve a page on which to accept, correct or exclude what is in doubt."""
    from georag_li.review import Review
    from georag_li.review.server import ReviewServer

    with plain_errors():
        queue = Review(open_kb(db))
        jobs = ((verdicts, queue.import_verdicts), (export, queue.export_queue), (labels, queue.export_labels))
        for path, job in jobs:
            if path is not None:
                print(f"{path}: {job(path)} items", file=sys.stderr)
        if not (export or verdicts or labels):
            with ReviewServer(queue, port) as server, suppress(KeyboardInterrupt):
                print(f"Open {server.url}", flush=True)
                server.serve_forever()
