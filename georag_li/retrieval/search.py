"""One question against a knowledge base."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from georag_li.document.model import DOUBTFUL_CONFIDENCE
from georag_li.node_parsers.passages import split_passage
from georag_li.retrieval.filters import Test
from georag_li.retrieval.hits import Hit, Hits
from georag_li.retrieval.query import Query
from georag_li.retrieval.ranking import CANDIDATES, Ranking, fuse
from georag_li.retrieval.relations import answers, stated
from georag_li.retrieval.selection import Selection, all_of, among, select
from georag_li.retrieval.snapshot import Snapshot
from georag_li.settings import settings
from georag_li.store.database import Database
from georag_li.store.facts import Facts
from georag_li.store.relations import RelationIndex
from georag_li.store.vectors import VectorIndex

MEETING_BONUS = 1.15  # for a chunk that meets a condition which the question only mentions
RELATED_SHARE = 0.2  # of its own score, which a chunk whose edge answers adds to the best one's
AS_PRINTED = "its column states no unit, so its numbers were compared as printed"


@dataclass
class Search:
    database: Database
    snapshot: Snapshot
    vectors: VectorIndex | None
    relations: RelationIndex

    def run(self, query: Query, explicit: Sequence[Test], top_k: int) -> Hits:
        tests = [*explicit, *query.required]
        required = select(all_of(tests), self.snapshot) if tests else None
        wanted = select(all_of(query.tests), self.snapshot) if query.tests else None
        if required and wanted:
            wanted &= required
        is_met = wanted is not None and len(wanted.chunks) > 0
        chosen = wanted if is_met and query.is_filter else required
        scores = self._scores(
            query,
            top_k,
            None if chosen is None else chosen.chunks,
            is_listing=(query.is_filter and is_met) or bool(explicit),
        )
        related = {} if query.is_filter else answers(query.words, self.relations)
        top = max(scores.values(), default=1.0)
        for number, (weight, _) in related.items():
            if chosen is None or among(np.array([number]), chosen.chunks)[0]:
                scores[number] = weight * top + RELATED_SHARE * scores.get(number, 0.0)
        hits = []
        best = sorted(scores, key=lambda number: -scores[number])[
            : max(2 * top_k, 20 if wanted and not query.is_filter else 0)
        ]
        for number, chunk in self.database.chunks(best).items():
            hit = Hit(chunk.id, chunk.text, chunk.metadata, scores[number])
            hit.score *= settings().gate.doubt_weight if chunk.metadata["confidence"] <= DOUBTFUL_CONFIDENCE else 1
            if wanted is not None and not among(np.array([number]), wanted.chunks)[0]:
                hit.metadata["unmet"] = str(all_of(query.tests))
                hit.score /= MEETING_BONUS
            if number in related:
                edges, parts = related[number][1], split_passage(chunk.text)[1]
                hit.metadata["relation"] = "; ".join(dict.fromkeys(map(stated, edges)))
                hit.metadata["matched"] = "\n".join(dict.fromkeys(parts[edge.part].strip() for edge in edges))
            if chosen is not None:
                show_rows(hit, number, chosen)
            hits.append(hit)
        hits.sort(key=lambda hit: (-round(hit.score, 6), hit.metadata["source_file"], hit.metadata["chunk_index"]))
        notes = [
            f"Nothing in the archive is compared by {text!r}, so it was sought as words." for text in query.ignored
        ]
        if required is not None and not len(required.chunks):
            notes.append(f"Nothing meets {all_of(tests)}.")
        elif wanted is not None and not is_met:
            notes.append(f"Nothing meets {all_of(query.tests)}.")
        return Hits(hits[:top_k], "; ".join(map(str, (*tests, *query.tests))), notes)

    def _scores(self, query: Query, top_k: int, chunks: Facts | None, is_listing: bool) -> dict[int, float]:
        if chunks is not None and not len(chunks):
            return {}
        limit, ranking = max(CANDIDATES, 2 * top_k), Ranking(query.words, self.snapshot.keywords)
        if self.vectors and query.words.strip() and not query.is_filter:
            vector = self.vectors.embed(query.words)
            nearest = np.array(self.vectors.nearest(vector, limit), np.int64)
            also = (nearest if chunks is None else nearest[among(nearest, chunks)]).tolist()
            scores = ranking.scores(limit, chunks, also)
            scores = fuse(scores, self.vectors.similarities(vector, {*scores, *also}), ranking)
        else:
            scores = ranking.scores(limit, chunks)
        if chunks is not None and (is_listing or not query.words.strip()):  # it meets the filter, whatever its words
            scores = dict.fromkeys(chunks[:top_k].tolist(), 0.0) | scores
        return scores


def show_rows(hit: Hit, number: int, selection: Selection) -> None:
    if rows := selection.rows_of(number):
        hit.keep(rows)
        if selection.is_unitless(number):
            hit.metadata["note"] = AS_PRINTED
