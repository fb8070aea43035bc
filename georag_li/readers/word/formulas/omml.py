"""Word's own formulas (OMML) as LaTeX."""

import re
from collections.abc import Callable

from georag_li.readers import tex
from georag_li.readers.word.names import Element, M, W

_ALPHABETS = {
    "double-struck": "mathbb",
    "script": "mathcal",
    "fraktur": "mathfrak",
    "sans-serif": "mathsf",
    "monospace": "mathtt",
}
_BRACES = {"⏞": "overbrace", "⏟": "underbrace", "︷": "overbrace", "︸": "underbrace"}
_OFF = ("0", "off", "false")


def omml_to_latex(element: Element) -> str:
    return tex.tidy(_convert(element))


def _convert(element: Element) -> str:
    if element.tag in (f"{W}del", f"{W}moveFrom") or element.tag.endswith("Pr"):
        return ""
    shape = _SHAPES.get(element.tag.rpartition("}")[2])
    return shape(element) if shape else "".join(map(_convert, element))


def _part(element: Element, name: str) -> str:
    return "".join(map(_convert, element.iterfind(M + name)))


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"{element.tag}Pr/{M}{name}")
    return default if found is None else found.get(f"{M}val", "" if name.lower().endswith("chr") else "on")


def _run(element: Element) -> str:
    if element.find(f"{W}del") is not None:
        return ""
    text = "".join(part.text or "" for part in element.iter(f"{M}t", f"{W}t"))
    if _setting(element, "nor", "off") not in _OFF:
        return tex.words(text)
    style = _setting(element, "sty", "i")
    if text.strip() in tex.FUNCTIONS and style == "p":
        return tex.function(text.strip())
    in_array = any(True for _ in element.iterancestors(f"{M}eqArr"))
    latex = "&".join(map(tex.signs, text.split("&"))) if in_array else tex.signs(text)
    alphabet = _ALPHABETS.get(_setting(element, "scr", "")) or {"b": "mathbf", "bi": "boldsymbol"}.get(style)
    alphabet = alphabet or ("mathrm" if style == "p" and re.fullmatch("[A-Za-z]{2,}", text) else None)
    return f"\\{alphabet}{{{latex}}}" if alphabet and any(map(str.isalpha, text)) else latex


def _fraction(element: Element) -> str:
    above, below, form = _part(element, "num"), _part(element, "den"), _setting(element, "type", "bar")
    return f"{{{above} \\atop {below}}}" if form == "noBar" else f"\\frac{{{above}}}{{{below}}}"


def _scripts(element: Element) -> str:
    return tex.scripts(_part(element, "e"), _part(element, "sub"), _part(element, "sup"))


def _radical(element: Element) -> str:
    degree = _part(element, "deg") if _setting(element, "degHide", "off") in _OFF else ""
    return "\\sqrt" + (f"[{degree}]" if degree.strip() else "") + f"{{{_part(element, 'e')}}}"


def _operator(element: Element) -> str:
    lower, upper = _part(element, "sub"), _part(element, "sup")
    return f"{tex.signs(_setting(element, 'chr', '∫') or '∫')}{tex.limits(lower, upper)}{{{_part(element, 'e')}}}"


def _delimiters(element: Element) -> str:
    content = tex.signs(_setting(element, "sepChr", "|")).join(map(_convert, element.iterfind(f"{M}e")))
    return tex.fenced(_setting(element, "begChr", "("), content, _setting(element, "endChr", ")"))


def _function(element: Element) -> str:
    name = _part(element, "fName")
    return f"{tex.function(name) if name.isascii() and name.isalpha() else name}{{{_part(element, 'e')}}}"


def _limit(element: Element) -> str:
    base, limit, above = _part(element, "e").strip(), _part(element, "lim"), element.tag.endswith("Upp")
    if base.lstrip("\\") in tex.FUNCTIONS or base.startswith(("\\overbrace", "\\underbrace")):
        return "\\" + base.lstrip("\\") + (tex.limits("", limit) if above else tex.limits(limit, ""))
    return f"\\{'overset' if above else 'underset'}{{{limit}}}{{{base}}}"


def _group(element: Element) -> str:
    sign, content = _setting(element, "chr", "⏟"), _part(element, "e")
    if sign in _BRACES:
        return f"\\{_BRACES[sign]}{{{content}}}"
    return (
        f"\\{'overset' if _setting(element, 'pos', 'bot') == 'top' else 'underset'}{{{tex.signs(sign)}}}{{{content}}}"
    )


def _accent(element: Element) -> str:
    sign, content = _setting(element, "chr", "\u0302"), _part(element, "e")
    return (
        f"\\{tex.ACCENTS[sign]}{{{content}}}" if sign in tex.ACCENTS else f"\\overset{{{tex.signs(sign)}}}{{{content}}}"
    )


def _box(element: Element) -> str:
    struck = any(_setting(element, name, "off") not in _OFF for name in ("strikeBLTR", "strikeTLBR", "strikeH"))
    return f"\\{'cancel' if struck else 'boxed'}{{{_part(element, 'e')}}}"


_SHAPES: dict[str, Callable[[Element], str]] = {
    "r": _run,
    "f": _fraction,
    "sSub": _scripts,
    "sSup": _scripts,
    "sSubSup": _scripts,
    "sPre": lambda e: tex.scripts("", _part(e, "sub"), _part(e, "sup")) + _part(e, "e"),
    "rad": _radical,
    "nary": _operator,
    "d": _delimiters,
    "func": _function,
    "limLow": _limit,
    "limUpp": _limit,
    "groupChr": _group,
    "acc": _accent,
    "borderBox": _box,
    "bar": lambda e: f"\\{'overline' if _setting(e, 'pos', 'bot') == 'top' else 'underline'}{{{_part(e, 'e')}}}",
    "phant": lambda e: f"\\phantom{{{_part(e, 'e')}}}" if _setting(e, "show", "on") in _OFF else _part(e, "e"),
    "m": lambda e: tex.environment(
        "matrix", [list(map(_convert, row.iterfind(f"{M}e"))) for row in e.iterfind(f"{M}mr")]
    ),
    "eqArr": lambda e: tex.environment("aligned", [[_convert(row)] for row in e.iterfind(f"{M}e")]),
}
