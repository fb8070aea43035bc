"""The commands that measure a knowledge base."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from georag_li.cli.common import AsJson, Db, Out, SourcePath, app, open_kb, plain_errors

BELOW_THRESHOLD = 1  # exit status
Gold = Annotated[Path, typer.Argument(metavar="GOLD", help="JSON Lines, CSV or Excel.", exists=True, dir_okay=False)]
Least = Annotated[float, typer.Option(min=0, max=1, metavar="SHARE", help="Exit with 1 below this.")]


@app.command("eval")
def evaluate(
    gold: Gold,
    db: Db,
    k: Annotated[int, typer.Option("-k", min=1, metavar="N", help="Hits that recall counts.")] = 5,
    min_recall: Least = 0,
    min_mrr: Least = 0,
    ragas: Annotated[bool, typer.Option("--ragas", help="Add ragas's context precision and recall.")] = False,
    as_json: AsJson = False,
) -> None:
    """Score a knowledge base against a gold set."""
    from georag_li import evaluators

    with plain_errors():
        report = evaluators.evaluate(kb := open_kb(db), evaluators.read_gold(gold), k)
        figures = report.figures | (evaluators.ragas_scores(report, kb) if ragas else {})
    figures["misses"] = [
        {"line": m.question.line, "question": m.question.text, "stage": m.stage} for m in report.misses
    ]
    print(json.dumps(figures, ensure_ascii=False) if as_json else _scores(figures, k))
    if figures[f"recall_at_{k}"] < min_recall or figures["mrr"] < min_mrr:
        print("georag: a figure is below its threshold", file=sys.stderr)
        raise typer.Exit(BELOW_THRESHOLD)


def _scores(figures: dict[str, Any], k: int) -> str:
    from georag_li.cli.answers import harmless

    lines = [f"{miss['stage']}: line {miss['line']}: {miss['question']}" for miss in figures["misses"]]
    lines.append(
        f"{'kind':<16}{'questions':>10}{f'Recall@{k}':>10}{'95% interval':>14}{'MRR':>8}{'nDCG':>8}{'characters':>12}"
    )
    for kind, own in (*figures["by_kind"].items(), ("all", figures)):
        recall, (low, high) = own[f"recall_at_{k}"], own["intervals"][f"recall_at_{k}"]
        lines.append(
            f"{kind:<16}{own['questions']:>10}{recall:>10.3f}{low:>9.2f}–{high:.2f}{own['mrr']:>8.3f}{own['ndcg']:>8.3f}{own['hit_chars']:>12}"
        )
    lines += (
        f"{name}: {figures[name]}" for name in ("drafted", "context_precision", "context_recall") if figures.get(name)
    )
    return harmless("\n".join(lines))


@app.command()
def draft(
    db: Db,
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="A new .csv or .jsonl file.", dir_okay=False)],
    count: Annotated[int, typer.Option(min=1, metavar="N")] = 50,
) -> None:
    """Draft a gold set for a geologist to edit."""
    from georag_li import evaluators

    with plain_errors():
        evaluators.write_gold(questions := evaluators.draft_questions(open_kb(db), count), out)
    print(f"{len(questions)} questions drafted in {out}", file=sys.stderr)


@app.command()
def compare(
    gold: Gold,
    path: SourcePath,
    db: Db,
    chunk_size: Annotated[list[int] | None, typer.Option(min=1, metavar="N", help="May be repeated.")] = None,
    embed_model: Annotated[list[str] | None, typer.Option(metavar="NAME", help="May be repeated.")] = None,
    reranker: Annotated[list[str] | None, typer.Option(metavar="NAME", help="May be repeated.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw it, as .png or .svg.")] = None,
) -> None:
    """Compare stock LlamaIndex, LangChain's splitter, chunk sizes and models on an archive."""
    from georag_li import evaluators

    with plain_errors():
        questions = evaluators.read_gold(gold)
        choices = {"chunk_sizes": chunk_size or (), "embed_models": embed_model or (), "rerankers": reranker or ()}
        table = evaluators.compare(path, questions, knowledge_base=open_kb(db, must_exist=False), **choices)  # type: ignore[arg-type]
        print(table.to_string())
        if plot is not None:
            evaluators.plot(table).savefig(plot)


@app.command()
def tune(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A name or a folder.")],
    db: Db,
    out: Out,
    gold: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Measure with these. [default: drafted ones]")
    ] = None,
    count: Annotated[int, typer.Option(min=1, metavar="N", help="Triples to train on.")] = 1000,
    epochs: Annotated[int, typer.Option(min=1, metavar="N")] = 1,
) -> None:
    """Tune an embedding model on a knowledge base."""
    from georag_li import evaluators

    with plain_errors():
        questions = evaluators.read_gold(gold) if gold else []
        record = evaluators.tune(open_kb(db), model, out, questions=questions, count=count, epochs=epochs)
    print(json.dumps({key: record[key] for key in ("triples", "before", "after")}))
