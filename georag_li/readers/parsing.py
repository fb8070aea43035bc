"""Sources to parsed files. Whatever goes wrong with one file costs only that file."""

import hashlib
import logging
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace

from georag_li.cleaning import clean
from georag_li.document import ParsedFile, Problem, Status
from georag_li.errors import GeoragError
from georag_li.readers.formats import read_content
from georag_li.readers.options import ReadOptions
from georag_li.readers.sources import Source

log = logging.getLogger(__name__)

MIN_PARALLEL_BYTES = 1 << 20  # less than this is read sooner than workers start
_WORKER_SETTINGS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1.5e9"}  # loading the OCR and layout models is no leak
QUEUED_PER_WORKER = 8  # results that may wait for an earlier file


def parse_file(source: Source, options: ReadOptions) -> ParsedFile:
    """Never raises for the file's sake: one that can't be read comes back `rejected`, with the cause."""
    parsed = ParsedFile(source.name, source.root, datum=options.datum)
    try:
        data = source.read()
        parsed.sha256 = hashlib.sha256(data).hexdigest()
        read_content(data, parsed, options)
        del data
        clean(parsed)
    except GeoragError as error:
        return _rejected(parsed, str(error))
    except OSError as error:
        return _rejected(parsed, f"could not be read: {error.strerror or error}")
    except Exception as error:  # libraries raise all kinds of error on damaged files
        log.debug("reading %s failed", source.name, exc_info=True)
        return _rejected(parsed, f"damaged or malformed, reading failed with {type(error).__name__}: {error}")
    if not parsed.blocks and parsed.status == Status.OK:
        return _rejected(parsed, "the file holds no text")
    return parsed


def _rejected(parsed: ParsedFile, cause: str) -> ParsedFile:
    return replace(parsed, blocks=[], notices=[Problem(cause, Status.REJECTED)])


def parse_files(sources: Sequence[Source], options: ReadOptions, workers: int | None = None) -> Iterator[ParsedFile]:
    """In the order given. Without `workers`, every core is used when there is enough to read."""
    if workers is not None and workers < 1:
        raise GeoragError(f"workers must be at least 1, not {workers}")
    if len(sources) < 2 or workers == 1 or (workers is None and sum(s.size for s in sources) < MIN_PARALLEL_BYTES):
        yield from (parse_file(source, replace(options, threads=workers or 0)) for source in sources)
    else:
        yield from _parse_in_workers(sources, options, workers)


def _parse_in_workers(sources: Sequence[Source], options: ReadOptions, workers: int | None) -> Iterator[ParsedFile]:
    # loky, unlike multiprocessing, does not run the user's script again in each worker.
    from loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count

    cores = workers or cpu_count()
    count = min(cores, len(sources))
    # Two threads each let the last long scan use a core that another worker has left.
    options = replace(options, threads=max(2, cores // count))
    waiting = deque(sources)
    running: deque[tuple[Source, Future[ParsedFile]]] = deque()
    alone = False  # after a crash the next file is read by itself, to see whether it was the cause
    pool = ProcessPoolExecutor(count, env=_WORKER_SETTINGS)
    try:
        while waiting or running:
            try:
                while waiting and len(running) < (1 if alone else count * QUEUED_PER_WORKER):
                    running.append((waiting[0], pool.submit(parse_file, waiting[0], options)))
                    waiting.popleft()
                parsed = running[0][1].result()
            except BrokenProcessPool:
                pool.shutdown(kill_workers=True)
                pool = ProcessPoolExecutor(count, env=_WORKER_SETTINGS)
                if not (alone and running):
                    waiting.extendleft(source for source, _ in reversed(running))
                    running.clear()
                    alone = True
                    continue
                source = running[0][0]
                parsed = _rejected(ParsedFile(source.name, source.root), "reading it crashed or ran out of memory")
            running.popleft()
            alone = False
            yield parsed
    finally:
        pool.shutdown(kill_workers=True)
