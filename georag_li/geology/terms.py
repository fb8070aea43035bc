"""The bilingual lexicon: loading its files, and finding its terms in text."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import Stemmer

from georag_li.document.scripts import HAN
from georag_li.errors import GeoragError
from georag_li.settings import settings

USER_FOLDER_VARIABLE = "GEORAG_LEXICON"
_BUILT_IN = Path(__file__).parent / "lexicon"
_HAN_OR_WORD = re.compile(f"[{HAN}]|[^\\W{HAN}]+|[，。、；：,.;:|]")  # no term runs over punctuation


class Concept(NamedTuple):
    name: str  # the first name on its line
    category: str  # its file's name


class Term(NamedTuple):
    concept: Concept
    start: int
    end: int


def stem(words: list[str]) -> list[str]:
    # A stemmer keeps state, so threads can't share one; without its cache it is free to make.
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    return stems


@lru_cache(maxsize=1 << 16)
def _unit(word: str) -> str:
    return stem([word.casefold()])[0]


class Lexicon:
    """Each line of a `.txt` file lists one concept's names, parted by `|`. A shared name extends a concept."""

    def __init__(self, folders: list[Path], additions: Sequence[tuple[str, str]] = ()) -> None:
        self.names: dict[Concept, list[str]] = {}
        self._concept_of: dict[str, Concept] = {}
        digest = hashlib.sha256()
        files = [(path.stem, _read(path)) for folder in folders for path in sorted(folder.glob("*.txt"))]
        for category, text in (*files, *additions):
            digest.update(text.encode())
            for line in text.splitlines():
                if names := [name for part in line.partition("#")[0].split("|") if (name := part.strip())]:
                    self._add(names, category)
        self.fingerprint = digest.hexdigest()[:16]

    def _add(self, names: list[str], category: str) -> None:
        known = (self._concept_of[name] for name in names if name in self._concept_of)
        concept = next(known, Concept(names[0], category))
        self.names.setdefault(concept, []).extend(name for name in names if name not in self._concept_of)
        for name in names:
            self._concept_of.setdefault(name, concept)

    def category(self, category: str) -> dict[str, str]:
        """Every name in a category, with its concept's name."""
        return {name: concept.name for name, concept in self._concept_of.items() if concept.category == category}

    @cached_property
    def _phrases(self) -> dict[str, dict[str, list[tuple[list[str], Concept]]]]:
        """Names as Han characters and word stems, filed under their first and their second, longest first."""
        phrases: dict[str, dict[str, list[tuple[list[str], Concept]]]] = defaultdict(dict)
        named = ((stem(_HAN_OR_WORD.findall(name.casefold())), name) for name in self._concept_of)
        for units, name in sorted(named, key=lambda item: -len(item[0])):
            # Symbols such as As, In or 金 mean an element only in context: see analytes.py.
            if units and (len(units) > 1 or (len(name) > 2 and name.isascii())):
                phrases[units[0]].setdefault("".join(units[1:2]), []).append((units, self._concept_of[name]))
        return dict(phrases)

    def scan(self, units: list[str]) -> Iterator[Term]:
        """Every term among Han characters and word stems, nested ones too. Places count units."""
        last = len(units) - 1
        for start, seconds in enumerate(map(self._phrases.get, units)):
            if seconds:
                for phrase, concept in seconds.get(units[start + 1], ()) if start < last else ():
                    if units[start : start + len(phrase)] == phrase:
                        yield Term(concept, start, start + len(phrase))
                if "" in seconds and len(units[start]) > 1:
                    yield Term(seconds[""][0][1], start, start + 1)

    def find(self, text: str) -> list[Term]:
        """The terms in a text, each as long as it can be: 斑岩铜矿, not 斑岩 and 铜矿."""
        matches = list(_HAN_OR_WORD.finditer(text))
        terms, reached = [], 0
        for term in self.scan([_unit(match[0]) for match in matches]):
            start, end = matches[term.start].start(), matches[term.end - 1].end()
            if start >= reached:
                terms.append(Term(term.concept, start, end))
                reached = end
        return terms


_held: ContextVar[Lexicon | None] = ContextVar("lexicon", default=None)


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise GeoragError(f"lexicon file {path} must be saved as UTF-8") from error


def lexicon() -> Lexicon:
    """The built-in lexicon, with the files of the folder that GEORAG_LEXICON names and the settings' additions."""
    return _held.get() or _load(os.environ.get(USER_FOLDER_VARIABLE, ""), settings().added_terms)


@contextmanager
def one_lexicon() -> Iterator[None]:
    """For one file's work, which would otherwise look at the settings file for every sentence."""
    token = _held.set(lexicon())
    try:
        yield
    finally:
        _held.reset(token)


@cache
def _load(user_folder: str, additions: tuple[tuple[str, str], ...]) -> Lexicon:
    if user_folder and not Path(user_folder).is_dir():
        raise GeoragError(f"{USER_FOLDER_VARIABLE} names {user_folder}, which is not a folder")
    return Lexicon([_BUILT_IN, Path(user_folder)] if user_folder else [_BUILT_IN], additions)
