"""What a hit can be asked to meet."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Any

from georag_li.errors import GeoragError
from georag_li.geology.quantities import Unit

OPERATORS = ("<", "<=", ">", ">=", "=", "between")


@dataclass(frozen=True)
class Condition:
    """On a row's or a sentence's number. Without a unit, it is compared with numbers as they are printed."""

    subject: str  # as it is shown
    keys: tuple[str, ...]  # of the facts, any of which may meet it
    operator: str
    numbers: tuple[Decimal, ...]
    unit: Unit | None = None
    unit_text: str = ""

    def __str__(self) -> str:
        numbers = " and ".join(f"{number:f}" for number in self.numbers)
        return f"{self.subject} {self.operator} {numbers}{'' if self.unit_text in '%‰°' else ' '}{self.unit_text}"


@dataclass(frozen=True)
class Area:
    """A box in degrees; or, with a radius, a circle about its corner."""

    west: float
    south: float
    east: float
    north: float
    kilometres: float | None = None

    def __post_init__(self) -> None:
        if (
            not (-180 <= self.west <= self.east <= 180 and -90 <= self.south <= self.north <= 90)
            or (self.kilometres or 0) < 0
        ):
            raise GeoragError("give longitude before latitude, and west and south before east and north")

    def __str__(self) -> str:
        if self.kilometres is None:
            return f"longitude {self.west:g} to {self.east:g}, latitude {self.south:g} to {self.north:g}"
        return f"within {self.kilometres:g} km of {self.west:.8g}, {self.south:.8g}"


@dataclass(frozen=True)
class Field:
    """On one key of a chunk's metadata. The test is given None where the key is missing."""

    key: str
    test: Callable[[Any], bool] = field(compare=False)
    label: str

    def __str__(self) -> str:
        return self.label


@dataclass(frozen=True)
class Joined:
    way: str  # and, or, or not: none of them
    parts: tuple["Test", ...]

    def __str__(self) -> str:
        inner = f" {'and' if self.way == 'and' else 'or'} ".join(
            f"({p})" if isinstance(p, Joined) else str(p) for p in self.parts
        )
        return f"not ({inner})" if self.way == "not" else inner


Test = Condition | Area | Field | Joined


def one_of(key: str, values: object) -> Field:
    wanted = list(values) if isinstance(values, list | tuple | set) else [values]
    return Field(key, wanted.__contains__, f"{key} = {' or '.join(map(str, wanted))}")


def years(first: int, last: int) -> Field:
    return Field("year", lambda year: first <= (year or 0) <= last, f"year {first}" + f" to {last}" * (last != first))


def read_years(text: str | None) -> tuple[int, int] | None:
    if text and not re.fullmatch(r"\d{4}(?:-\d{4})?", text):
        raise GeoragError(f"{text!r} is not a year, or two with a dash between")
    return (int(text[:4]), int(text[-4:])) if text else None


@dataclass(frozen=True)
class Filters:
    """Explicit filters, all of which must hold. They never relax."""

    where: str | Sequence[str] = ()  # such as "Cu > 0.5% and depth < 100 m"; they must hold in one row or sentence
    box: tuple[float, float, float, float] | None = None  # west, south, east, north
    near: tuple[float, float, float] | None = None  # longitude, latitude, kilometres
    year: int | tuple[int, int] | None = None
    data_type: str | Sequence[str] | None = None
    topic: str | Sequence[str] | None = None
    file: str | None = None  # a part of its path, or a pattern with *
    section: str | None = None  # a part of its section path
    min_confidence: float | None = None

    def tests(self, read: Callable[[str], list[Test]]) -> list[Test]:
        tests = [
            test
            for text in ([self.where] if isinstance(self.where, str) else self.where)
            if text
            for test in read(text)
        ]
        if self.box:
            tests.append(Area(*self.box))
        if self.near:
            tests.append(Area(*self.near[:2], *self.near))
        if self.year is not None:
            tests.append(years(*((self.year, self.year) if isinstance(self.year, int) else self.year)))
        tests += (one_of(key, value) for key, value in (("data_type", self.data_type), ("topic", self.topic)) if value)
        if file := self.file:
            pattern = re.sub(r"\[", "[[]", file) if "*" in file else None
            tests.append(
                Field(
                    "source_file", lambda path: fnmatchcase(path, pattern) if pattern else file in path, f"file {file}"
                )
            )
        if section := self.section:
            tests.append(Field("section_path", lambda path: _bare(section) in _bare(path), f"section {section}"))
        if (least := self.min_confidence) is not None:
            tests.append(Field("confidence", lambda value: value >= least, f"confidence >= {least:g}"))
        return tests


def _bare(text: str) -> str:
    return "".join(text.split()).casefold()
