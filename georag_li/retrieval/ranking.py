"""From a question's words to scores."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from georag_li.document.scripts import HAN, han_share
from georag_li.geology.search_text import CONCEPT_MARK, query_tokens, search_tokens
from georag_li.retrieval.selection import among
from georag_li.store.facts import Facts
from georag_li.store.keywords import Keywords

CANDIDATES = 60
MAX_TOKENS = 64  # the rarest of a long question's
MAX_LISTED_CHUNKS, MAX_LISTED_SHARE = 2000, 0.05  # a larger selection is applied to the best matches afterwards
OVERFETCH = 1000
BM25_SHARE, CHUNK_SHARE, PLACE_SHARE = 0.3, 0.3, 0.4  # of a score
NEXT_SENTENCE, NEXT_CHUNK, SAME_DOCUMENT = 0.6, 0.5, 0.3  # what a word counts that stands only there
OTHER_LANGUAGE = 0.8
SHARPNESS = 1.25  # rare words say more of which passage answers than BM25 gives them
_HAN_TOKEN = re.compile(f" [{HAN}]")
FOREIGN_WEIGHT = 3.0  # times, for a chunk in the other language, which keywords can hardly judge
DENSE_WEIGHT = 0.35  # when keywords explain none of the question


class Ranking:
    def __init__(self, words: str, keywords: Keywords) -> None:
        self._keywords = keywords
        weights = query_tokens(words)
        worth = {token: weight * keywords.rarity(token) ** SHARPNESS for token, weight in weights.items()}
        kept = sorted(filter(worth.__getitem__, worth), key=lambda token: -worth[token])[:MAX_TOKENS]
        self._worth, self._weights = ({token: values[token] for token in kept} for values in (worth, weights))
        self._total = sum(self._worth.values())
        # A text in the other language can match only the question's names and the lexicon's concepts.
        self._is_chinese = han_share(words) > 0
        names = re.findall("[A-Za-z]{3,}" if self._is_chinese else r"(?<=\w )[A-Z][a-z]{2,}", words)
        self._names = set(search_tokens(" ".join(names))).intersection(kept)
        self._shared = {
            token: worth[token]
            for token in kept
            if token in self._names or token[0] == CONCEPT_MARK or token[0].isdigit()
        }
        self.foreign: set[int] = set()  # chunks in the other language
        self.explained = 0.0  # the most of the question that one chunk holds

    def scores(self, limit: int, chunks: Facts | None = None, also: Sequence[int] = ()) -> dict[int, float]:
        """From 0 to 1, for the best of all chunks or of those given."""
        found = self._search(self._weights, limit, chunks)
        best = max((score for score, _ in found.values()), default=1.0)
        found |= self._keywords.search(self._weights, len(also), also) if also else {}
        if self._names:
            weights = {token: self._weights[token] * (2 if token in self._names else 1) for token in self._shared}
            found = {number: (0.0, hit[1]) for number, hit in self._search(weights, limit // 3, chunks).items()} | found
        texts = {number: self._keywords.tokens(address) for number, (_, address) in found.items()}
        held = {number: {token for token in self._worth if f" {token} " in text} for number, text in texts.items()}
        documents: dict[str, set[str]] = defaultdict(set)
        for number, text in texts.items():
            documents[text.partition("\n")[0]] |= held[number]
        scores = {}
        for number, text in texts.items():
            near = held.get(number - 1, set()) | held.get(number + 1, set())
            around = {
                token: NEXT_CHUNK if token in near else SAME_DOCUMENT
                for token in documents[text.partition("\n")[0]] - held[number]
            }
            scores[number] = BM25_SHARE * found[number][0] / best + _coverage(text, held[number], around, self._worth)
            self.explained = max(self.explained, sum(map(self._worth.__getitem__, held[number])) / self._total)
            if bool(_HAN_TOKEN.search(text, text.index("\n"))) != self._is_chinese:
                self.foreign.add(number)
            if number in self.foreign and held[number] & self._names:
                shared = _coverage(text, held[number], around, self._shared) / (1 - BM25_SHARE)
                scores[number] = max(scores[number], OTHER_LANGUAGE * shared)
        return scores

    def _search(self, weights: Mapping[str, float], limit: int, chunks: Facts | None) -> dict[int, tuple[float, Any]]:
        if chunks is None:
            return self._keywords.search(weights, limit)
        if len(chunks) > max(MAX_LISTED_CHUNKS, MAX_LISTED_SHARE * self._keywords.size):
            found = self._keywords.search(weights, OVERFETCH)
            numbers = np.array(list(found), np.int64)
            kept = {number: found[number] for number in numbers[among(numbers, chunks)][:limit].tolist()}
            if len(kept) * 4 >= limit or len(found) < OVERFETCH:
                return kept
        return self._keywords.search(weights, limit, chunks.tolist())


def _coverage(tokens: str, held: set[str], around: Mapping[str, float], worths: Mapping[str, float]) -> float:
    """BM25 rewards a few words said often. An answer holds most of the question, and in one sentence or row."""
    document, frame, *parts = tokens.split("\n")
    everywhere = anywhere = sum(share * worths.get(token, 0) for token, share in around.items())
    places = [0.0] * (len(parts) + 2)
    for token in held & worths.keys():
        padded, worth = f" {token} ", worths[token]
        anywhere += worth
        if padded in document or padded in frame:
            everywhere += worth
            continue
        own = {index for index, part in enumerate(parts, 1) if padded in part}
        for place in own:
            places[place] += worth
        for place in {index + step for index in own for step in (-1, 1)} - own:
            places[place] += NEXT_SENTENCE * worth
    return (CHUNK_SHARE * anywhere + PLACE_SHARE * (everywhere + max(places))) / sum(worths.values())


def fuse(keyword: Mapping[int, float], dense: Mapping[int, float], ranking: Ranking) -> dict[int, float]:
    """Vectors count for more the less that keywords explain, so a weak model can't bury an exact match."""
    weight = DENSE_WEIGHT * (1 - ranking.explained)
    low, high = min(dense.values(), default=0), max(dense.values(), default=0)
    scores = dict(keyword)
    for number, similarity in dense.items():
        share = (similarity - low) / (high - low) if high > low else 1.0
        scores[number] = scores.get(number, 0.0) + weight * share * (FOREIGN_WEIGHT if number in ranking.foreign else 1)
    return {number: score / (1 + FOREIGN_WEIGHT * weight) for number, score in scores.items()}
