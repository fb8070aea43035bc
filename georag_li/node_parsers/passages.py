"""A chunk's text taken apart again: a table's head and rows, or sentences."""

import re

from georag_li.node_parsers.sentences import sentences

_RULE = re.compile(r"^\|(?:---\|)+$", re.MULTILINE)


def split_passage(text: str) -> tuple[str, list[str]]:
    """A table's caption and header, and its rows and notes; or nothing, and the sentences."""
    if rule := _RULE.search(text):
        return text[: rule.end()], [line for line in text[rule.end() :].split("\n") if line]
    return "", sentences(text)


def cells_of(line: str) -> list[str]:
    """Nothing, unless the line is a row."""
    return line[2:-2].split(" | ") if line.startswith("| ") else []


def column_names(head: str) -> list[str]:
    return cells_of(head.rsplit("\n", 2)[-2])
