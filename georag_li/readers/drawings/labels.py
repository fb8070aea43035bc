"""Whole labels from their parts, and the order to list them in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from georag_li.document.scripts import is_wide
from georag_li.readers.layout.geometry import Page, Word, bounds, level_with, middle, pieces_of, rows_of, without

MAX_SPREAD = 3.2  # ems between the characters of a word that is spread out
MAX_STACK_GAP = 0.35  # ems between characters that stand one above the other
CALLOUT_GAP = 0.6  # ems between the lines of one callout
OPEN_RUNS = 200  # the latest that a character may continue
CELL = 40.0  # points; labels are filed by height in bands of this size


def merged(parts: Sequence[Word], text: str) -> Word:
    x0, y0, x1, y1 = bounds(parts)
    doubt = next((part.doubt for part in parts if part.doubt), "")
    confidence = min(part.confidence for part in parts)
    return replace(parts[0], text=text, x0=x0, y0=y0, x1=x1, y1=y1, confidence=confidence, doubt=doubt)


def join_characters(labels: list[Word], page: Page) -> list[Word]:
    """Lone Chinese characters that stand in a column, or spread along a line, are one label."""
    for is_column in (True, False):
        lone = [label for label in labels if len(label.text) == 1 and is_wide(label.text) and label.text.isalpha()]
        runs: list[list[Word]] = []
        for label in sorted(lone, key=lambda label: label.y0 if is_column else label.x0):
            run = next((run for run in reversed(runs[-OPEN_RUNS:]) if _follows(run[-1], label, is_column, page)), None)
            if run is None:
                runs.append(run := [])
            run.append(label)
        runs = [run for run in runs if len(run) > 1]
        joined = [merged(run, "".join(label.text for label in run)) for run in runs]
        labels = without(labels, (label for run in runs for label in run)) + joined
    return labels


def _follows(before: Word, label: Word, is_column: bool, page: Page) -> bool:
    if abs(before.size - label.size) > label.size / 4:
        return False
    if is_column:
        return abs(before.x0 - label.x0) < label.size / 4 and label.y0 - before.y1 < MAX_STACK_GAP * label.size
    is_near = level_with(before, label, 0.7) and label.x0 - before.x1 < MAX_SPREAD * label.size
    return is_near and not is_walled(before, label, page)


def is_walled(left: Word, right: Word, page: Page) -> bool:
    y = middle(right)[1]
    return any(left.x1 < wall.position < right.x0 and wall.start < y < wall.end for wall in page.upright_rules)


def in_rows(labels: Iterable[Word]) -> list[list[Word]]:
    return [[word for piece in row for word in piece.words] for row in rows_of(pieces_of(labels))]


def callouts(labels: Sequence[Word]) -> list[list[Word]]:
    """From the top down. Lines that are set close under one another, such as a hole and its grade, stay together."""
    groups: list[list[Word]] = []
    ends: dict[int, list[list[Word]]] = {}  # by the height of their last line
    for label in sorted(labels, key=lambda label: (round(label.y0), label.x0)):
        band = int(label.y0 // CELL)
        near = (group for step in (0, -1, 1) for group in ends.get(band + step, ()))
        if (group := next((group for group in near if _is_under(label, group[-1])), None)) is None:
            groups.append(group := [])
        group.append(label)
        ends.setdefault(int(label.y1 // CELL), []).append(group)
    return groups


def _is_under(label: Word, above: Word) -> bool:
    is_close = middle(above)[1] < label.y0 < above.y1 + CALLOUT_GAP * label.size
    return is_close and not label.angle and not above.angle and label.x0 < above.x1 and above.x0 < label.x1
