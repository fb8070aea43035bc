"""The lines of a text, with look-ahead, cut as they are needed."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

SLICE = 1 << 20  # characters split at a time


class Line(NamedTuple):
    text: str
    number: int
    offset: int


class Cursor:
    def __init__(self, text: str) -> None:
        self._rest = _lines(text)
        self._ahead: deque[Line] = deque()

    def take(self) -> Line | None:
        return self._ahead.popleft() if self._ahead else next(self._rest, None)

    def put_back(self, line: Line) -> None:
        self._ahead.appendleft(line)

    def peek(self) -> Iterator[Line]:
        """The coming lines, which stay to be taken."""
        index = 0
        while True:
            if index == len(self._ahead):
                if (line := next(self._rest, None)) is None:
                    return
                self._ahead.append(line)
            yield self._ahead[index]
            index += 1


def _lines(text: str) -> Iterator[Line]:
    offset, number = 0, 1
    while offset < len(text):
        end = text.find("\n", offset + SLICE)
        for line in text[offset : end if end >= 0 else len(text)].split("\n"):
            yield Line(line, number, offset)
            offset += len(line) + 1
            number += 1
