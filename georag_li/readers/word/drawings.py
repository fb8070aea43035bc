"""What a .docx embeds: charts as tables of their data, and diagrams as their text."""

from georag_li.document import Block, Kind, Locator, Table
from georag_li.readers.sheets.number_formats import show_number
from georag_li.readers.word.names import Element, number


def chart_blocks(chart: Element, place: Locator) -> list[Block]:
    blocks = (
        [Block(Kind.CAPTION, " ".join(titles), [place])]
        if (titles := [t for title in chart.iter("{*}title") if (t := _text(title))])
        else []
    )
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for series in chart.iter("{*}ser"):
        categories = _points(series, "cat") or _points(series, "xVal")
        name = " ".join(item.text or "" for item in series.iterfind("{*}tx//{*}v"))
        tables.setdefault(tuple(categories.items()), []).append(
            (name, _points(series, "val") or _points(series, "yVal"))
        )
    for key, columns in tables.items():
        labels = dict(key)
        indexes = sorted({*labels, *(index for _, points in columns for index in points)})
        rows = [[labels.get(index, ""), *(points.get(index, "") for _, points in columns)] for index in indexes]
        if rows:
            blocks.append(
                Block(Kind.TABLE, spans=[place], table=Table([["", *(name for name, _ in columns)], *rows], 1))
            )
    return blocks


def diagram_text(data: Element) -> str:
    return "; ".join(filter(None, map(_text, data.iter("{*}p"))))


def _text(element: Element) -> str:
    return "".join(item.text or "" for item in element.iter("{*}t", "{*}v") if not len(item)).strip()


def _points(series: Element, name: str) -> dict[int, str]:
    points: dict[int, str] = {}
    for source in series.iterfind(f"{{*}}{name}"):
        code = source.findtext(".//{*}formatCode")
        for point in source.iter("{*}pt"):
            text, index = point.findtext("{*}v") or "", number(point.get("idx"))
            is_number = code is not None and text.lstrip("-")[:1].isdigit()
            shown = show_number(float(text), point.get("formatCode", code or "")) if is_number else text
            points[index] = f"{shown} {points.get(index, '')}".strip()  # categories may have several levels
    return points
