"""What a label on a drawing stands for."""

import re

from georag_li.geology.names import find_names

_KINDS = {
    "attitude": r"∠|^\d{1,3}°?/\d{1,2}°$",
    "grade": r"\d\s?(?:%|g/t|pp[mb]|×\s?10)",
    "fault": r"^[Ff]-?[\d₀-₉]{1,3}(?:-\d+)?$|断[层裂]|剪切带|(?i:fault|shear|thrust)",
    "ore_body": r"^[Ⅰ-Ⅻ①-⑳](?:-?\d+)?号?$|矿[体脉]|(?i:\blode\b|ore ?body)",
    "thickness": r"厚度?\D{0,2}\d",
    "number": r"^[-+]?[\d.,/ ]+m?$",
}


def label_kind(text: str) -> str:
    """hole, trench, adit, ore_body, fault, attitude, grade, thickness, number or text."""
    if names := find_names(text):
        return names[0].kind
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, text)), "text")
