"""Bold that is faked by printing characters twice, a hair apart."""

from collections import defaultdict
from typing import Any

OVERPRINT = 0.15  # ems between two prints of one character
MAX_SHIFT = 1.2  # points
CELL = 4  # points; characters are filed by place in squares of this size
Span = dict[str, Any]


def drop_overprints(spans: list[Span]) -> None:
    """Keep one print of each character, and mark its span `overprinted`."""
    printed: dict[tuple[str, int, int], list[tuple[float, float, Span]]] = defaultdict(list)
    for span in spans:
        reach = min(OVERPRINT * span["size"], MAX_SHIFT)
        kept = []
        for char in span["chars"]:
            text, (x, y) = char["c"], char["origin"]
            twins = [
                other
                for column in {int((x - reach) // CELL), int((x + reach) // CELL)}
                for row in {int((y - reach) // CELL), int((y + reach) // CELL)}
                for other_x, other_y, other in printed.get((text, column, row), ())
                if abs(other_x - x) <= reach and abs(other_y - y) <= reach
            ]
            # The letters of a ligature share one place, and only the first has a width.
            if twins and char["bbox"][2] > char["bbox"][0] and not text.isspace():
                twins[0]["overprinted"] = True
            else:
                kept.append(char)
                printed[text, int(x // CELL), int(y // CELL)].append((x, y, span))
        span["chars"] = kept
