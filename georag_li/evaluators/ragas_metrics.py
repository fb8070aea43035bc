"""ragas's metrics. Context precision and recall need no LLM; faithfulness and factual correctness use yours."""

import asyncio
import math
import os
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import mean
from typing import Any

from georag_li.errors import import_extra
from georag_li.evaluators.drafting import ask
from georag_li.evaluators.metrics import Report, Result, right_chunks
from georag_li.retrieval.knowledge_base import KnowledgeBase

SAME_CHUNK = 0.9  # likeness of two texts; by ragas's own 0.5, any two parts of one table are the same
ANSWER_PROMPT = "Answer the question from the passages alone.\n\n{passages}\n\nQuestion: {question}"


def ragas_scores(
    report: Report, knowledge_base: KnowledgeBase, llm: Any = None, answer: Callable[[str], object] | None = None
) -> dict[str, float]:
    """Means over the report's questions. `llm` is LlamaIndex's or LangChain's; it also answers, unless `answer` does."""
    os.environ["RAGAS_DO_NOT_TRACK"] = "true"
    with warnings.catch_warnings(), ThreadPoolExecutor(1) as pool:  # a notebook's thread already runs a loop
        warnings.simplefilter("ignore", DeprecationWarning)
        ragas = import_extra("ragas", "eval", "Scoring with ragas")
        metrics = _metrics(llm)
        scores: dict[str, list[float]] = {name: [] for name in metrics}
        for result in report.results:
            sample = ragas.SingleTurnSample(**_sample(result, report.k, knowledge_base, llm, answer))
            for name, metric in metrics.items():
                scoring = metric.single_turn_ascore(sample) if sample.retrieved_contexts else asyncio.sleep(0, 0.0)
                scores[name].append(float(pool.submit(asyncio.run, scoring).result()))
    # ragas gives NaN for an answer that claims nothing. It counts as 0, so that no question drops out.
    return {
        name: round(mean(0 if math.isnan(value) else value for value in values), 3) for name, values in scores.items()
    }


def _metrics(llm: Any) -> dict[str, Any]:
    from ragas import llms, metrics

    found = {
        "context_precision": metrics.NonLLMContextPrecisionWithReference(threshold=SAME_CHUNK),
        "context_recall": metrics.NonLLMContextRecall(threshold=SAME_CHUNK),
    }
    if llm is None:
        return found
    judge = (llms.LlamaIndexLLMWrapper if hasattr(llm, "complete") else llms.LangchainLLMWrapper)(llm)
    correctness = metrics.FactualCorrectness(llm=judge, mode="recall")
    return found | {"faithfulness": metrics.Faithfulness(llm=judge), "factual_correctness": correctness}


def _sample(
    result: Result, k: int, knowledge_base: KnowledgeBase, llm: Any, answer: Callable[[str], object] | None
) -> dict[str, Any]:
    question, contexts = result.question, [text for _, text in result.found[:k]]
    reference = "; ".join(question.answers[0].evidence)
    # Any right chunk will do, and a filter's hit is only part of one.
    right = [text for source, text in result.found[:k] if question.is_answered_by(source, text)]
    sample = {"user_input": question.text, "retrieved_contexts": contexts, "reference": reference}
    sample["reference_contexts"] = right or right_chunks(question, knowledge_base)[:1] or [reference]
    if answer is not None:
        sample["response"] = str(answer(question.text))
    elif llm is not None:
        sample["response"] = ask(llm, ANSWER_PROMPT.format(passages="\n\n".join(contexts), question=question.text))
    return sample
