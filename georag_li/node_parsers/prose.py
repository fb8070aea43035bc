"""A section's running text in chunks: whole paragraphs where they fit, otherwise whole sentences."""

from collections.abc import Iterator

from georag_li.document import Kind
from georag_li.node_parsers.options import Budget
from georag_li.node_parsers.outline import Excerpt, join
from georag_li.node_parsers.sentences import sentences, within_budget

MAX_OVERLAP_SHARE = 0.25  # of a chunk
_WHOLE = (Kind.CODE, Kind.FORMULA)
_WITH_THE_ONE_BEFORE = (Kind.FORMULA, Kind.FIGURE, Kind.CAPTION, Kind.FOOTNOTE)
_WITH_THE_ONE_AFTER = (Kind.FORMULA, Kind.HEADING)


def pack_prose(excerpts: list[Excerpt], budget: Budget, overlap: int) -> Iterator[list[Excerpt]]:
    chunk: list[Excerpt] = []
    for cluster in _clusters(excerpts):
        if chunk and chunk[-1].block.handwritten != cluster[0].block.handwritten:
            yield chunk
            chunk = []
        if budget.fits(join(chunk + cluster)):
            chunk += cluster
            continue
        # A paragraph is cut only when it is too long, or when a mere scrap would be left before it.
        keeps_whole = budget.fits(join(cluster)) and (budget.size(join(chunk)) >= budget.least // 2 or len(cluster) > 1)
        for unit in [cluster] if keeps_whole else _units(cluster, budget):
            if chunk and not budget.fits(join(chunk + unit)):
                yield chunk
                repeated = _last_sentences(chunk, overlap, budget)
                chunk = repeated if budget.fits(join(repeated + unit)) else []
            chunk = chunk + unit
    if chunk:
        yield chunk


def _clusters(excerpts: list[Excerpt]) -> list[list[Excerpt]]:
    """Excerpts that belong together: a heading and its text, a formula and the paragraphs around it."""
    clusters: list[list[Excerpt]] = []
    for excerpt in excerpts:
        before = clusters[-1][-1].block if clusters else None
        is_next_block = before is not None and before is not excerpt.block
        if (
            before
            and is_next_block
            and (excerpt.block.kind in _WITH_THE_ONE_BEFORE or before.kind in _WITH_THE_ONE_AFTER)
        ):
            clusters[-1].append(excerpt)
        else:
            clusters.append([excerpt])
    return clusters


def _units(cluster: list[Excerpt], budget: Budget) -> Iterator[list[Excerpt]]:
    """Sentences, of which those next to a heading, formula or caption still go with it if they can."""
    for unit in _clusters([part for excerpt in cluster for part in _parts(excerpt, budget)]):
        yield from [unit] if budget.fits(join(unit)) else ([excerpt] for excerpt in unit)


def _parts(excerpt: Excerpt, budget: Budget) -> Iterator[Excerpt]:
    if excerpt.block.kind in _WHOLE:
        yield excerpt
        return
    offset = 0
    for sentence in sentences(excerpt.text):
        for text in within_budget(sentence, budget):
            yield Excerpt(excerpt.block, text, excerpt.start + offset, excerpt.skipped + offset)
            offset += len(text)


def _last_sentences(chunk: list[Excerpt], count: int, budget: Budget) -> list[Excerpt]:
    last = chunk[-1]
    if not count or last.block.kind not in (Kind.PARAGRAPH, Kind.LIST):
        return []
    own = [excerpt for excerpt in chunk if excerpt.block is last.block]
    text = "".join(excerpt.text for excerpt in own)
    found = sentences(text)
    whole = found[1:] if own[0].skipped or len(own) == len(chunk) else found  # the first may have lost its start
    if not text.rstrip().endswith(tuple("。！？.!?”’）)")):
        return []
    for length in range(min(count, len(whole)), 0, -1):
        tail = "".join(whole[-length:])
        if budget.size(tail) <= budget.most * MAX_OVERLAP_SHARE:
            offset = len(text) - len(tail)
            return [Excerpt(last.block, tail, own[0].start + offset, own[0].skipped + offset)]
    return []
