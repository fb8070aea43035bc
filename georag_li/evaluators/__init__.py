"""Scoring a knowledge base against questions whose answers are known."""

from georag_li.evaluators.gold import Answer, Question, read_gold
from georag_li.evaluators.metrics import evaluate

__all__ = ["Answer", "Question", "evaluate", "read_gold"]
