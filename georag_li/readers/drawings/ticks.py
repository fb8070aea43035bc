"""A map's bounds, from the coordinates that are written along its frame."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import median
from typing import NamedTuple

from georag_li.document import Box
from georag_li.geology.coordinates import read_coordinate_cell
from georag_li.readers.layout.geometry import Page, Rule, Word, bounds, middle

_METRES = re.compile(r"(?:[XYEN]\s?[=:：]?\s?)?(\d{6,8})(?:\.0+)?m?[EN]?")
_KILOMETRES = re.compile(r"\d{2,5}")  # Chinese sheets give the first tick in full, 3815, and then 16, 17
MAX_TICKS = 60  # on one side
MAX_STRAY = 0.01  # of the side's length, by which a tick may miss its place
SAME_SCALE = 0.05  # share by which a metre east and a metre north may differ on paper
FRAME_REACH = 3.0  # ems from a tick's label to the frame
MAX_DEGREES = 180


class Tick(NamedTuple):
    label: Word
    place: float  # along its axis
    value: float


class Axis(NamedTuple):
    ticks: list[Tick]
    slope: float

    def value_at(self, place: float) -> float:
        return sum(tick.value + self.slope * (place - tick.place) for tick in self.ticks) / len(self.ticks)

    @property
    def is_geographic(self) -> bool:
        return abs(self.ticks[0].value) <= MAX_DEGREES


def extent(labels: Sequence[Word], page: Page) -> tuple[Box | None, list[Word]]:
    """West, south, east and north, in degrees or in grid metres; and the ticks that gave them."""
    across, down = (list(_axes(labels, page, index)) for index in (0, 1))
    pairs = [(x, y) for x in across for y in down if _agree(x, y)]
    if not pairs:
        return None, []
    x, y = max(pairs, key=lambda pair: len(pair[0].ticks) + len(pair[1].ticks))
    rows, columns = ([axis for axis in axes if _is_same(axis, best)] for axes, best in ((across, x), (down, y)))
    level, upright = _frame(rows, page.level_rules, 0, y), _frame(columns, page.upright_rules, 1, x)
    (west, east), (south, north) = (
        sorted(axis.value_at(edge) for edge in _edges(axis, along, crossing))
        for axis, along, crossing in ((x, level, upright), (y, upright, level))
    )
    digits = 5 if x.is_geographic else 0
    found = round(west, digits), round(south, digits), round(east, digits), round(north, digits)
    return found, [tick.label for axis in (*rows, *columns) for tick in axis.ticks]


def _agree(x: Axis, y: Axis) -> bool:
    """A section's two sets of numbers are no map: on a map both axes have one scale, and north is up."""
    if x.is_geographic != y.is_geographic or not x.slope > 0 > y.slope:
        return False
    if {id(tick.label) for tick in x.ticks} == {id(tick.label) for tick in y.ticks}:
        return False
    if x.is_geographic:
        return all(abs(tick.value) <= 90 for tick in y.ticks) and 0.25 < -y.slope / x.slope < 1.5
    return abs(x.slope / -y.slope - 1) < SAME_SCALE


def _is_same(axis: Axis, other: Axis) -> bool:
    span = abs(other.ticks[-1].value - other.ticks[0].value)
    return all(abs(other.value_at(tick.place) - tick.value) < 5 * MAX_STRAY * span for tick in axis.ticks)


def _axes(labels: Sequence[Word], page: Page, index: int) -> Iterator[Axis]:
    """Each row (0) or column (1) of labels whose values follow their places."""
    rules = page.level_rules if index else page.upright_rules
    lanes: list[list[Word]] = []
    for label in sorted(filter(_may_be_tick, labels), key=lambda label: middle(label)[1 - index]):
        if not lanes or middle(label)[1 - index] - middle(lanes[-1][-1])[1 - index] > label.size:
            lanes.append([])
        lanes[-1].append(label)
    for lane in (lane for lane in lanes if 2 <= len(lane) <= MAX_TICKS):
        lane.sort(key=lambda label: middle(label)[index])
        values = _values(lane, index)
        shifts = [_place(label, rules, index) - middle(label)[index] for label, _ in values]
        # Labels all stand alike beside their marks. Where they seem not to, other lines were taken for the marks.
        if values and sum(abs(shift - median(shifts)) < lane[0].size / 3 for shift in shifts) < max(
            2, 0.7 * len(shifts)
        ):
            shifts = [0.0]
        if axis := _fit([Tick(label, middle(label)[index] + median(shifts), value) for label, value in values]):
            yield axis


def _digits(label: Word) -> str:
    return re.sub(r"[\s,]", "", label.text)


def _may_be_tick(label: Word) -> bool:
    return bool(
        _METRES.fullmatch(_digits(label)) or _KILOMETRES.fullmatch(_digits(label)) or _degrees(label) is not None
    )


def _degrees(label: Word) -> float | None:
    is_angle = re.search(r"[°º˚]|^-?\d+\.\d+\s?[NSEW]$", label.text)
    angle = read_coordinate_cell(label.text) if is_angle else None
    return angle.degrees if angle and not angle.doubt and abs(angle.degrees) <= MAX_DEGREES else None


def _values(lane: list[Word], index: int) -> list[tuple[Word, float]]:
    metres = [(label, float(match[1])) for label in lane if (match := _METRES.fullmatch(_digits(label)))]
    degrees = [(label, value) for label in lane if (value := _degrees(label)) is not None]
    if len(metres) > 1 or len(degrees) > 1:
        return max(metres, degrees, key=len)
    short = [(label, int(_digits(label))) for label in lane if _KILOMETRES.fullmatch(_digits(label))]
    # A zone and an easting make five digits, a northing four. A chart's axis has no such pair.
    full = next((value for label, value in short if len(_digits(label)) == 5 - index), None)
    if full is None or len(short) < 3:
        return []
    return [
        (label, 1000.0 * (value if value > 99 else full + (value - full + 50) % 100 - 50)) for label, value in short
    ]


def _place(label: Word, rules: Sequence[Rule], index: int) -> float:
    """Of its grid line or tick mark, where one is drawn. A label may be centred on it, or stand beside it."""
    box, centre = bounds([label]), middle(label)[index]
    near = [
        rule.position
        for rule in rules
        if box[index] - label.size < rule.position < box[index + 2] + label.size
        and rule.start - FRAME_REACH * label.size < middle(label)[1 - index] < rule.end + FRAME_REACH * label.size
    ]
    return min(near, key=lambda position: abs(position - centre), default=centre)


def _fit(ticks: list[Tick]) -> Axis | None:
    """The most ticks that lie on one line. A misread one does not, and stays an ordinary label."""
    best: list[Tick] = []
    for first, last in combinations(ticks, 2):
        if first.value != last.value and (length := last.place - first.place) > 3 * first.label.size:
            per_value = length / (last.value - first.value)
            stray = max(MAX_STRAY * length, first.label.size / 2)
            own = [
                tick for tick in ticks if abs(first.place + (tick.value - first.value) * per_value - tick.place) < stray
            ]
            best = max(best, own, key=len)
            if len(best) == len(ticks):
                break
    # Any two numbers lie on a line, so two are believed only when there are no more.
    if len(best) < 2 or (len(best) == 2 and len(ticks) > 2) or len(best) * 2 <= len(ticks):
        return None
    return Axis(best, (best[-1].value - best[0].value) / (best[-1].place - best[0].place))


def _frame(sides: list[Axis], rules: Sequence[Rule], index: int, other: Axis) -> list[Rule]:
    """The rule that each side's ticks stand along. Of a double frame, the inner one."""
    centre, found = sum(tick.place for tick in other.ticks) / len(other.ticks), []
    for ticks in (side.ticks for side in sides):
        box, size = bounds(tick.label for tick in ticks), ticks[0].label.size
        near = [
            rule
            for rule in rules
            if box[1 - index] - FRAME_REACH * size < rule.position < box[3 - index] + FRAME_REACH * size
            and rule.start - size < ticks[0].place
            and ticks[-1].place < rule.end + size
        ]
        found += sorted(near, key=lambda rule: abs(rule.position - centre))[:1]
    return found


def _edges(axis: Axis, along: list[Rule], crossing: list[Rule]) -> tuple[float, float]:
    """Where the frame ends on this axis; with no frame, where its ticks do."""
    first, last = (along[0].start, along[0].end) if along else (axis.ticks[0].place, axis.ticks[-1].place)
    for rule in crossing:
        first, last = (
            (rule.position, last) if abs(rule.position - first) < abs(rule.position - last) else (first, rule.position)
        )
    return first, last
