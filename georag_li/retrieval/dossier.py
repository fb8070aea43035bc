"""One thing, gathered from every file."""

import re
from dataclasses import dataclass

from georag_li.errors import GeoragError
from georag_li.geology.entities import Named
from georag_li.geology.search_text import CONCEPT_MARK, search_tokens
from georag_li.retrieval.about import Mention, mentions, sought_name
from georag_li.retrieval.disagreements import Disagreement, disagreements
from georag_li.retrieval.hits import Hit
from georag_li.retrieval.relations import Relation, cited, subject_of, touching
from georag_li.store.database import Database
from georag_li.store.keywords import Keywords
from georag_li.store.relations import RelationIndex


@dataclass
class Dossier:
    name: str
    kind: str  # hole, ore_body, deposit, ...; empty if the name does not say
    mentions: list[Mention]
    relations: list[Relation]
    disagreements: list[Disagreement]

    def in_role(self, role: str) -> list[Mention]:
        """`collar`, `intercepts`, `passage` or `drawing`."""
        return [mention for mention in self.mentions if mention.role == role]


def gather(name: str, database: Database, keywords: Keywords, relations: RelationIndex) -> Dossier:
    subject = _subject(name.strip())
    # Words are cut differently in a sentence than alone; pairs of characters, letters and numbers are not.
    tokens = [
        token
        for token in search_tokens(sought_name(subject))
        if not token.startswith(CONCEPT_MARK) and re.fullmatch(r"[^\x00-\x7f]{2}|[a-z]+|\d+", token)
    ]
    if not tokens:
        raise GeoragError(f"{name!r} is too short to look up")
    numbers = keywords.search(dict.fromkeys(tokens, 1.0), max(keywords.size, 1), require_all=True)
    found = list(mentions(subject, (Hit(c.id, c.text, c.metadata, 0) for c in database.chunks(numbers).values())))
    edges = list(dict.fromkeys(edge for edge, _ in touching(subject, relations)))
    return Dossier(name, subject.kind, found, cited(edges, database), disagreements(subject, found))


def _subject(name: str) -> Named:
    """A name that no rule knows is sought as it is written. With a digit, it is most likely a hole's."""
    for spelling in (name, name.upper()):
        if (subject := subject_of(spelling)) and subject.end == len(name):
            return subject._replace(place=subject.place or re.sub(r"矿[区段]?$", "", name[: subject.start].strip(" /")))
    return Named("hole" if re.search(r"\d", name) and name.isascii() else "", name, 0, len(name))
