"""A drawing's title block and legend."""

import re
from collections.abc import Sequence

from georag_li.readers.drawings.labels import in_rows
from georag_li.readers.drawings.signs import LEGEND, bare
from georag_li.readers.layout.cells import cell_text
from georag_li.readers.layout.geometry import Page, Word, bounds, inside, level_with, middle, without

TITLE_FIELD = re.compile(r"图名|图纸名称|(?i:(?:drawing )?title)")
_FIELD = re.compile(
    rf"({TITLE_FIELD.pattern}|图号|顺序号|比例尺?|[制绘清描]图人?|清绘|[拟编]编|编[制图录]人?|审[核定查]人?|校[对核]|设计|(?:制图|编制)?日期|资料来源"
    r"|(?:项目|技术|单位)负责人?|总工程师|[队院所]长|(?:编制|勘查|施工)?单位|(?:项目|工程|矿区)名称|坐标系统?|高程(?:系统?|基准)"
    r"|(?:钻)?孔号|钻孔编号|孔口(?:标高|高程|坐标)|(?:终孔|设计)(?:深度|孔深)|[开终]孔日期|勘探线号?"
    r"|(?i:scale|date|(?:drawn|checked|approved|compiled|logged)(?: by)?|author|(?:drawing|dwg|plan|sheet|hole) ?(?:no|number|id)\.?"
    r"|rev(?:ision)?|project|client|company|datum|projection|total depth|collar rl))\s?(?:[:：]\s?(.*))?"
)
MIN_FIELDS = 3
VALUE_REACH = 9.0  # ems from a field's name to its value
MAX_CELL = 45.0  # ems across
LEGEND_STEP = 5.0  # ems from one entry down to the next
LEGEND_REACH = 9.0  # ems to either side of its heading
MAX_LEGEND_WIDTH = 0.5  # of the page, for a box around it


def title_block(labels: Sequence[Word], page: Page) -> tuple[dict[str, str], list[Word]]:
    """Its fields by their printed names, and the labels that they were made of."""
    names = [(label, match) for label in labels if not label.angle and (match := _FIELD.fullmatch(bare(label)))]
    if len(names) < MIN_FIELDS:
        return {}, []
    fields: dict[str, str] = {}
    used: list[Word] = []
    free = [label for label in without(labels, (label for label, _ in names)) if not label.angle]
    for label, match in sorted(names, key=lambda item: (round(item[0].y0 / item[0].size), item[0].x0)):
        value = [] if match[2] else _value(label, free, [other for other, _ in names], page)
        if match[1] not in fields:
            fields[match[1]] = match[2] or cell_text(value)
            used += (label, *value)
            free = without(free, value)
    return {name: value for name, value in fields.items() if value}, used


def _value(name: Word, free: list[Word], names: list[Word], page: Page) -> list[Word]:
    """What shares its cell, or else fills the next cell. Without rules it is the next label on its line."""
    x, y = middle(name)
    reach = MAX_CELL * name.size
    if cell := _cell_at(x, y, page, reach):
        if own := [label for label in free if inside(label, cell)]:
            return own if not any(other is not name and inside(other, cell) for other in names) else []
        beside = _cell_at(cell[2] + name.size / 2, y, page, reach)
        is_taken = beside is None or any(inside(other, beside) for other in names)
        return [] if beside is None or is_taken else [label for label in free if inside(label, beside)]
    after = [
        label
        for label in (*free, *names)
        if level_with(label, name) and 0 < label.x0 - name.x1 < VALUE_REACH * name.size
    ]
    return without(sorted(after, key=lambda label: label.x0)[:1], names)


def _cell_at(x: float, y: float, page: Page, reach: float) -> tuple[float, float, float, float] | None:
    xs = [rule.position for rule in page.upright_rules if rule.start <= y <= rule.end]
    ys = [rule.position for rule in page.level_rules if rule.start <= x <= rule.end]
    sides = [[n for n in xs if n < x], [n for n in ys if n < y], [n for n in xs if n > x], [n for n in ys if n > y]]
    if not all(sides):
        return None
    x0, y0, x1, y1 = max(sides[0]), max(sides[1]), min(sides[2]), min(sides[3])
    return (x0, y0, x1, y1) if x1 - x0 <= reach and y1 - y0 <= reach else None


def legend(labels: Sequence[Word], page: Page) -> tuple[list[str], list[Word]]:
    """Its entries, each with the code in its swatch, and the labels that they were made of."""
    heading = next((label for label in labels if LEGEND.fullmatch(bare(label))), None)
    if heading is None:
        return [], []
    x, y = middle(heading)
    below = [label for label in labels if label.y0 > y and not label.angle]
    reach = LEGEND_REACH * heading.size
    box = _cell_at(x, y, page, page.height)
    if box and box[2] - box[0] < MAX_LEGEND_WIDTH * page.width and box[3] - heading.y1 > 2 * heading.size:
        rows = in_rows(label for label in below if inside(label, box))
    else:
        rows, bottom = [], heading.y1
        walls = [
            rule.position for rule in page.upright_rules if rule.start < y and rule.end > y + LEGEND_STEP * heading.size
        ]
        left = max([heading.x0 - reach, *(wall for wall in walls if wall < x)])
        right = min([heading.x1 + reach, *(wall for wall in walls if wall > x)])
        for row in in_rows(label for label in below if left < label.x0 < right):
            if bounds(row)[1] - bottom > LEGEND_STEP * row[0].size:
                break
            rows.append(row)
            bottom = bounds(row)[3]
    entries = []
    for row in rows:
        code = ""
        for label in row:
            is_code = (
                label is not row[-1] and len(label.text) <= 6 and not re.search("[\u4e00-\u9fff]|[a-z]{4}", label.text)
            )
            entries += [] if is_code else [code + bare(label)]
            code = f"{code}{label.text} " if is_code else ""
    return entries, [heading, *(label for row in rows for label in row)]
