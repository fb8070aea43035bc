"""What is written on a drawing and nowhere else: its kind, its scale, its legend."""

import re
from collections.abc import Sequence

from georag_li.document.scripts import han_share
from georag_li.readers.layout.geometry import Word

MAX_TITLE = 90  # characters
MIN_PROSE_CHARACTERS, MIN_PROSE_WORDS = 25, 10  # in a line of Chinese, and of English
MIN_LARGE_PAPER = 1250  # points on the long side: more than A3
_KIND = (
    r"(?:平面|剖面|断面|柱状|地质|地形|投影|素描|展开|分布|布置|位置|材料|异常|等值线|纲要|矿产|估算|编录|成果|预测)(?:示意|简|略)?图|[平剖断]面$"
    r"|(?i:\b(?:map|(?:site|level|mine|location|collar|drill\w*|geolog\w+|surface|pit) plan|plan (?:view|of|showing)"
    r"|(?:cross|long|longitudinal|geolog\w+|drill\w*|schematic|oblique)[- ]?section"
    r"|section (?:[A-Z]-[A-Z]|line|\d{3,}\s?m?[NE]|through|showing|looking)"
    r"|(?:drill\w*|(?:bore|drill ?)?hole|core|graphic|strip|well|geolog\w+) log)\b)"
)
KIND = re.compile(_KIND)
CAPTION = re.compile(rf"{_KIND}|(?i:^\W*\w+\.? ?[\d.-]+\W+locations? of\b)")
LOG = re.compile(r"柱状|编录图|(?i:\blog\b)")
SCALE = re.compile(
    r"(?:比例尺?|(?i:scale))?[\s:：]*(?<![\d.])1\s?[:：∶]\s?(\d+(?:\.\d+)?万|\d{1,3}(?:[ ,]?\d{3})+|\d+0)(?![\d.])"
)
LEGEND = re.compile(r"图例[:：]?|(?i:legend|key|explanation):?")
ANY_SIGN = re.compile(rf"{_KIND}|图\s?例|比\s?例|1\s?[:：∶]\s?\d+,?\s?00(?![1-9])|(?i:legend|scale)")


def bare(label: Word) -> str:
    """Draughtsmen spread Chinese words out: 图  例."""
    return re.sub(r"(?<=[^\x00-\x7f]) +(?=[^\x00-\x7f])", "", label.text.strip())


def is_running_text(label: Word) -> bool:
    if han_share(label.text) > 0.5:
        return len(label.text) >= MIN_PROSE_CHARACTERS
    return (
        len(re.findall(r"\b[a-z]{2,}\b", label.text)) >= MIN_PROSE_WORDS * 0.8
        and label.text.count(" ") >= MIN_PROSE_WORDS
    )


def is_wordy(label: Word) -> bool:
    """More than a name, as a line of a narrow column of text is."""
    return (
        len(label.text) >= MIN_PROSE_CHARACTERS // 2
        if han_share(label.text) > 0.5
        else len(re.findall(r"\b[a-z]{2,}\b", label.text)) > 2
    )


def titles(labels: Sequence[Word]) -> list[Word]:
    """The labels that name a drawing, largest first."""
    found = [
        label
        for label in labels
        if len(label.text) <= MAX_TITLE and KIND.search(bare(label)) and not re.search("[，。；]|^[a-z]", label.text)
    ]
    return sorted(found, key=lambda label: -label.size)
