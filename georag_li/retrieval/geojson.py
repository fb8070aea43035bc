"""Holes and samples as GeoJSON points, for GIS."""

from collections import defaultdict
from collections.abc import Iterator
from os.path import commonprefix
from typing import Any

import numpy as np

from georag_li.geology.cells import read_number
from georag_li.geology.columns import Column, understand_columns
from georag_li.retrieval.rows import SOURCE_KEYS, Row, placed_rows
from georag_li.retrieval.selection import Selection
from georag_li.retrieval.snapshot import Snapshot
from georag_li.store.database import Database
from georag_li.store.facts import HOLE, NO_UNIT, ROW_BITS, hole_number

Feature = dict[str, Any]


def features(database: Database, snapshot: Snapshot) -> Iterator[Feature]:
    """Rows that give their own place, and then samples down a hole, which stand at its collar."""
    lons, lats = (_single_values(snapshot, key) for key in ("longitude", "latitude"))
    points = {
        row: (lon, lats[row]) for row, lon in lons.items() if row in lats and abs(lon) <= 180 and abs(lats[row]) <= 90
    }
    collars: dict[float, list[tuple[str, tuple[float, float]]]] = defaultdict(list)
    for row, cells in placed_rows(database, Selection(np.array(sorted(points), np.int64))):
        roles = _roles(cells)
        if "hole" in roles or "sample" in roles:
            is_collar = "hole" in roles and roles.keys().isdisjoint(("sample", "to"))
            yield _feature("hole" if is_collar else "sample", cells, points[row], "own")
            if is_collar:
                collars[hole_number(cells[roles["hole"]])].append((snapshot.source(row >> ROW_BITS), points[row]))
    if (holes := snapshot.facts(HOLE).get(NO_UNIT)) is None:
        return
    is_known = np.isin(holes["low"], list(collars))
    hole_of = {
        row: hole
        for row, hole in zip(holes["row"][is_known].tolist(), holes["low"][is_known].tolist(), strict=True)
        if row not in points
    }
    for row, cells in placed_rows(database, Selection(np.array(sorted(hole_of), np.int64))):
        if "grade" in _roles(cells) and (point := _nearest(snapshot.source(row >> ROW_BITS), collars[hole_of[row]])):
            yield _feature("sample", cells, point, "collar")


def _single_values(snapshot: Snapshot, key: str) -> dict[int, float]:
    return {
        row: low
        for facts in snapshot.facts(key).values()
        for row, low, high in zip(*(facts[name].tolist() for name in ("row", "low", "high")), strict=True)
        if low == high
    }


def _nearest(path: str, collars: list[tuple[str, tuple[float, float]]]) -> tuple[float, float] | None:
    """Two projects may both have a ZK001. The collar in the nearest folder counts, unless two there differ."""
    kinship = [commonprefix([path, other]).count("/") for other, _ in collars]  # noqa: RUF071
    points = [point for (_, point), shared in zip(collars, kinship, strict=True) if shared == max(kinship)]
    return points[0] if len({(round(x, 3), round(y, 3)) for x, y in points}) == 1 else None


def _columns(cells: Row) -> tuple[Column, ...]:
    return understand_columns([name for name in cells if name not in SOURCE_KEYS])


def _roles(cells: Row) -> dict[str | None, str]:
    return {column.role: column.name for column in reversed(_columns(cells))}


def _feature(kind: str, cells: Row, point: tuple[float, float], position: str) -> Feature:
    """A measured column's plain numbers are numbers, so that GIS can class them. `<0.01` and `007` stay text."""
    properties, roles = dict(cells), _roles(cells)
    for column in _columns(cells):
        reading = read_number(cells[column.name]) if column.role not in (None, "hole", "sample") else None
        if (
            reading
            and reading.comparator == "="
            and "," not in cells[column.name]
            and (column.role != "grade" or reading.number >= 0)
        ):
            properties[column.name] = float(reading.number)
    name = cells[roles.get(kind) or roles["hole"]] if kind in roles or "hole" in roles else ""
    return {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": [round(axis, 7) for axis in point]},
        "properties": {"feature": kind, "feature_name": name, "position": position} | properties,
    }
