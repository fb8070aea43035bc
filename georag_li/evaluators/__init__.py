"""Measuring retrieval and parsing on your own archive, comparing systems, and tuning an embedding model."""

from georag_li.evaluators.comparison import compare, plot
from georag_li.evaluators.drafting import draft_questions
from georag_li.evaluators.gold import Answer, Question, read_gold, write_gold
from georag_li.evaluators.metrics import Report, evaluate
from georag_li.evaluators.parse_quality import parse_quality
from georag_li.evaluators.ragas_metrics import ragas_scores
from georag_li.evaluators.triples import mine_triples, write_triples
from georag_li.evaluators.tuning import tune

__all__ = [
    "Answer",
    "Question",
    "Report",
    "compare",
    "draft_questions",
    "evaluate",
    "mine_triples",
    "parse_quality",
    "plot",
    "ragas_scores",
    "read_gold",
    "tune",
    "write_gold",
    "write_triples",
]
