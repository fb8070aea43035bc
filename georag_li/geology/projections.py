"""Gauss-Krüger and UTM coordinates to longitude and latitude, when their datum and zone are known."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from georag_li.errors import GeoragError

_DATUMS = {  # name: (pattern, geographic EPSG code, is Gauss-Krüger)
    "CGCS2000": (r"CGCS\s?-?2000|2000\s?年?(?:中国|国家)(?:大地)?坐标|国家\s?2000|2000坐标系", 4490, True),
    "Xi'an 1980": (r"西安\s?(?:19)?80|(?:19)?80\s?年?西安|Xi['’]?\s?an[\s_]?(?:19)?80", 4610, True),
    "Beijing 1954": (r"北京\s?(?:19)?54|(?:19)?54\s?年?北京|Beijing[\s_]?(?:19)?54|BJ54", 4214, True),
    "GDA2020": (r"[GM][DG]A[\s_]?2020", 7844, False),
    "GDA94": (r"[GM][DG]A[\s_]?(?:19)?94", 4283, False),
    "AGD84": (r"A[GM][DG][\s_]?84", 4203, False),
    "AGD66": (r"A[GM][DG][\s_]?66", 4202, False),
    "WGS84": (r"WGS[\s_-]?(?:19)?84", 4326, False),
}
_DATUM_PATTERNS = {name: re.compile(pattern, re.IGNORECASE) for name, (pattern, _, _) in _DATUMS.items()}
_ZONE = re.compile(
    r"(?i:zone|UTM|(?<=\d\d)\s?Z)[\s_:：|]*(\d{1,2})(?!\d)\s?([NS]\b)?|(?<!\d)(\d\d)\s?带|带号[\s:：为]*(\d\d)"
)
_MERIDIAN = re.compile(r"(?:中央(?:子午线|经线)|(?i:central meridian|\bCM))[\s:：为是东经度]*(\d{2,3}(?:\.\d+)?)")
_EPSG = re.compile(r"(?i:EPSG)[:：\s]*(\d{4,5})")
# China spans the 6° zones 13–23 and the 3° zones 24–45, so a zone's number tells its width.
SIX_DEGREE_ZONES, THREE_DEGREE_ZONES = range(13, 24), range(24, 46)
ZONE_PREFIX = 1_000_000  # an easting may carry its zone in the millions
GRID_EASTINGS, GRID_NORTHINGS = (100_000, 900_000), (1_000_000, 10_000_000)


@dataclass(frozen=True)
class Grid:
    """A projected coordinate system, as far as it is stated."""

    datum: str = ""
    zone: int | None = None
    hemisphere: str = ""
    meridian: float | None = None
    epsg: int | None = None

    def __str__(self) -> str:
        if self.epsg:
            return f"EPSG:{self.epsg}"
        zone = f" zone {self.zone}{self.hemisphere}" if self.zone else ""
        return self.datum + zone + (f" CM {self.meridian:g}" if self.meridian else "")

    def to_lon_lat(self, x: float, y: float) -> tuple[float, float] | None:
        """Either order is taken: in China X is the northing, and the sizes tell the two apart."""
        northing, easting = (x, y) if GRID_NORTHINGS[0] <= x <= GRID_NORTHINGS[1] else (y, x)
        if self.epsg:
            return _transform(f"EPSG:{self.epsg}", easting, northing)
        prefix, easting = divmod(easting, ZONE_PREFIX)
        if not (GRID_NORTHINGS[0] <= northing <= GRID_NORTHINGS[1] and GRID_EASTINGS[0] <= easting <= GRID_EASTINGS[1]):
            return None  # a local grid
        zone = int(prefix) or self.zone
        _, geographic, gauss_kruger = _DATUMS[self.datum]
        ellipsoid = _ellipsoid(geographic)
        if gauss_kruger:
            meridian = 6 * zone - 3 if zone in SIX_DEGREE_ZONES and zone else self.meridian
            meridian = 3 * zone if zone in THREE_DEGREE_ZONES and zone else meridian
            return (
                _transform(f"+proj=tmerc +lon_0={meridian} +x_0=500000 {ellipsoid}", easting, northing)
                if meridian
                else None
            )
        hemisphere = self.hemisphere if self.datum == "WGS84" else "S"
        if not zone or not 1 <= zone <= 60 or not hemisphere:
            return None
        return _transform(f"+proj=utm +zone={zone} {'+south' * (hemisphere == 'S')} {ellipsoid}", easting, northing)


def stated_grid(text: str) -> Grid | None:
    """The coordinate system that a text states. Two datums or two zones state none."""
    if len(codes := set(_EPSG.findall(text))) == 1:
        return Grid(epsg=int(codes.pop()))
    datums = [name for name, pattern in _DATUM_PATTERNS.items() if pattern.search(text)]
    if len(datums) > 1 and "WGS84" in datums:
        datums.remove("WGS84")  # named for the GPS that was used
    if len(datums) != 1:
        return None
    grid = Grid(datums[0])
    zones = {int(m[1] or m[3] or m[4]): m[2] or "" for m in _ZONE.finditer(text)}
    if len(zones) == 1:
        zone, hemisphere = zones.popitem()
        grid = replace(grid, zone=zone, hemisphere=hemisphere)
    meridians = set(_MERIDIAN.findall(text))
    return replace(grid, meridian=float(meridians.pop())) if len(meridians) == 1 else grid


def check_datum(datum: str) -> None:
    if datum and stated_grid(datum) is None:
        raise GeoragError(f"unknown datum {datum!r}: name an EPSG code or one of {', '.join(_DATUMS)}")


@cache
def _ellipsoid(code: int) -> str:
    from pyproj import CRS

    ellipsoid = CRS.from_epsg(code).ellipsoid
    assert ellipsoid is not None
    return f"+a={ellipsoid.semi_major_metre} +rf={ellipsoid.inverse_flattening}"


@cache
def _transformer(definition: str) -> Any:
    from pyproj import CRS, Transformer
    from pyproj.exceptions import CRSError

    try:
        crs = CRS.from_user_input(definition)
    except CRSError:
        return None
    return Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True) if crs.is_projected else None


def _transform(definition: str, easting: float, northing: float) -> tuple[float, float] | None:
    if (transformer := _transformer(definition)) is None:
        return None
    lon, lat = transformer.transform(easting, northing)
    return (lon, lat) if abs(lon) <= 180 and abs(lat) <= 90 else None
