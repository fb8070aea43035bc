"""Numbers that converters left as LaTeX, such as `$0 . 8 3 \\%$`, back as they were printed."""

import re

from georag_li.document.scripts import lowered, raised

_SYMBOLS = {
    "%": "%", "sim": "~", "times": "×", "pm": "±", "circ": "°", "cdot": "·", "bullet": "·", "approx": "≈", "prime": "′",
    "leq": "≤", "le": "≤", "leqslant": "≤", "geq": "≥", "ge": "≥", "geqslant": "≥", "lt": "<", "gt": ">", "angle": "∠",
    "textperthousand": "‰", "permil": "‰", "mu": "μ", "upmu": "μ", "delta": "δ", "Delta": "Δ", "Sigma": "Σ", "Omega": "Ω",
    "alpha": "α", "beta": "β", "gamma": "γ", "varepsilon": "ε", "omega": "ω", "sigma": "σ", "rho": "ρ", "#": "#", "&": "&",
}  # fmt: skip
_STYLES = re.compile(
    r"\\(?:math(?:rm|bf|sf|it|tt)|text(?:rm|bf|it|up)?|operatorname|boldsymbol|bf|rm|sf|it|left|right|[Bb]ig|(?:script|display|text)style)(?![A-Za-z])"
)
_SPACING = re.compile(r"\\[,;:! ]|~|\\q?quad(?![A-Za-z])")
_SPACED_DIGITS = re.compile(r"(?<=[\d.]) +(?=\d)|(?<=\d) +(?=\.)")
_SCRIPT = re.compile(r"([_^])(?:\{([^{}]*)\}|([^\\{}]))")
_SCRIPTABLE = re.compile(r"[\d+\-()]+")
_CIRCLED = re.compile(r"\\textcircled\s*\{\s*(\d)\s*\}")


def close_up_digits(latex: str) -> str:
    """Spaces mean nothing in LaTeX's maths, so `1 2 . 6` prints as 12.6."""
    return _SPACED_DIGITS.sub("", latex)


def inline_math(latex: str) -> str:
    """Plain text where the formula is only a number, unit or chemical symbol; otherwise `$latex$`."""
    text = _CIRCLED.sub(lambda match: chr(ord("①") + int(match[1]) - 1) if match[1] != "0" else "⓪", latex)
    text = _SPACING.sub("", _STYLES.sub("", text))
    text = re.sub(r"\\([A-Za-z]+|[%#&])", lambda match: _SYMBOLS.get(match[1], match[0]), text)
    text = "".join(text.split())
    while (bare := re.sub(r"(?<![_^])\{([^{}]*)\}", r"\1", text)) != text:
        text = bare
    text = _SCRIPT.sub(_script, text)
    is_plain = not re.search(r"[\\{}_^]", text) and (re.search(r"[^A-Za-z=+\-*/(),]", text) or "\\math" in latex)
    return text if is_plain else f"${close_up_digits(latex.strip())}$"


def _script(match: re.Match[str]) -> str:
    content = match[3] if match[2] is None else match[2]
    if not content or (match[1] == "^" and not content.strip("°′")):
        return content.replace("′′", "″")
    if not _SCRIPTABLE.fullmatch(content):
        return match[0]
    return raised(content) if match[1] == "^" else lowered(content)
