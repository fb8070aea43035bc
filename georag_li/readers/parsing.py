"""Sources to parsed files. Whatever goes wrong with one file costs only that file."""

import hashlib
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from georag_li.cleaning import clean
from georag_li.document import ParsedFile, Problem, Status
from georag_li.errors import GeoragError
from georag_li.readers.cores import available
from georag_li.readers.formats import read_content
from georag_li.readers.options import ReadOptions
from georag_li.readers.sources import Source
from georag_li.readers.workers import Job, run_jobs

log = logging.getLogger(__name__)

T = TypeVar("T")
MIN_PARALLEL_BYTES = 1 << 20  # less than this is read sooner than workers start
_PLAIN_TEXT = (".txt", ".md", ".csv", ".tsv", ".las")


def parse_file(source: Source, options: ReadOptions) -> ParsedFile:
    """Never raises for the file's sake: one that can't be read comes back `rejected`, with the cause."""
    parsed, start = ParsedFile(source.name, source.root, datum=options.datum), time.perf_counter()
    try:
        data = source.read_patiently()
        parsed.sha256 = hashlib.sha256(data).hexdigest()
        read_content(data, parsed, options)
        del data
        parsed.seconds["read"] = time.perf_counter() - start
        if options.clean:
            clean(parsed)
        parsed.seconds["clean"] = time.perf_counter() - start - parsed.seconds["read"]
    except GeoragError as error:
        return _rejected(parsed, str(error))
    except OSError as error:
        return _rejected(parsed, f"could not be read: {error.strerror or error}")
    except MemoryError:
        return unread(source, "reading it ran out of memory")
    except Exception as error:  # libraries raise all kinds of error on damaged files
        log.debug("reading %s failed", source.name, exc_info=True)
        return _rejected(parsed, f"damaged or malformed, reading failed with {type(error).__name__}: {error}")
    if not any(block.text or block.table or block.labels for block in parsed.blocks) and parsed.status == Status.OK:
        return _rejected(parsed, "the file holds no text")
    return parsed


def _rejected(parsed: ParsedFile, cause: str) -> ParsedFile:
    return replace(parsed, blocks=[], notices=[Problem(cause, Status.REJECTED)])


def unread(source: Source, cause: str) -> ParsedFile:
    """Without a hash, so that the next sync tries it again."""
    return _rejected(ParsedFile(source.name, source.root), cause)


def parse_files(
    sources: Sequence[Source],
    options: ReadOptions,
    workers: int | None = None,
    guarded: bool = False,
    in_order: bool = True,
) -> Iterator[ParsedFile]:
    """In the order given; or else as each is done, which is sooner, since the largest can begin first."""
    sources = sources if in_order else largest_first(sources)
    work = partial(_parse_job, options=replace(options, threads=workers or 0))
    return on_this_machine(work, unread, sources, map(Job, sources), workers, guarded, in_order)


def parse_all(sources: Sequence[Source], options: ReadOptions, workers: int | None = None) -> list[ParsedFile]:
    """In order of name, for a caller that holds them all anyway."""
    return sorted(parse_files(sources, options, workers, in_order=False), key=lambda parsed: parsed.source)


def _parse_job(job: Job, options: ReadOptions) -> ParsedFile:
    return parse_file(job.source, options)


def largest_first(sources: Iterable[Source]) -> list[Source]:
    """So that no core is left with a long file at the end."""
    return sorted(sources, key=lambda source: -source.size)


def on_this_machine(
    work: Callable[[Job], T],
    failed: Callable[[Source, str], T],
    sources: Sequence[Source],
    jobs: Iterable[Job],
    workers: int | None,
    guarded: bool,
    in_order: bool,
) -> Iterator[T]:
    """Without `workers`, every core is used when there is enough to read.

    `guarded` reads even one file in a worker, within the limits of time and memory, unless it is a little plain text.
    """
    if workers is not None and workers < 1:
        raise GeoragError(f"workers must be at least 1, not {workers}")
    is_little = sum(source.size for source in sources) < MIN_PARALLEL_BYTES
    is_alone = len(sources) < 2 or workers == 1 or (workers is None and is_little)
    if is_alone and (
        not guarded or (is_little and all(source.name.lower().endswith(_PLAIN_TEXT) for source in sources))
    ):
        yield from map(work, jobs)
        return
    from georag_li.readers.processes import Processes

    cores = workers or available()
    with Processes(1 if is_alone else min(cores, len(sources)), cores) as pool:
        yield from run_jobs(pool, work, failed, jobs, in_order)
