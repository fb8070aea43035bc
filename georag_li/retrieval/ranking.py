"""From a question to scores."""

from collections.abc import Mapping

from georag_li.geology.search_text import search_tokens

CANDIDATES = 50
DENSE_WEIGHT = 0.25  # against the best keyword score: a weak model may reorder near ties, but not bury an exact match


def query_weights(query: str) -> dict[str, float]:
    return dict.fromkeys(search_tokens(query), 1.0)


def fuse(keyword: Mapping[int, float], dense: Mapping[int, float]) -> dict[int, float]:
    """Scores from 0 to 1."""
    best = max(keyword.values(), default=1.0)
    scores = {number: score / best for number, score in keyword.items()}
    if not dense:
        return scores
    low, high = min(dense.values()), max(dense.values())
    for number, similarity in dense.items():
        scores[number] = scores.get(number, 0.0) + DENSE_WEIGHT * (
            (similarity - low) / (high - low) if high > low else 1.0
        )
    return {number: score / (1 + DENSE_WEIGHT) for number, score in scores.items()}
