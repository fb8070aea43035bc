"""Sources to parsed files. Whatever goes wrong with one file costs only that file."""

import errno
import hashlib
import logging
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from georag_li.cleaning import clean
from georag_li.document import ParsedFile, Problem, Status
from georag_li.errors import GeoragError
from georag_li.readers.formats import read_content
from georag_li.readers.options import ReadOptions
from georag_li.readers.sources import Source
from georag_li.readers.workers import in_workers

log = logging.getLogger(__name__)

MIN_PARALLEL_BYTES = 1 << 20  # less than this is read sooner than workers start
RETRY_SECONDS = (0.2, 1.0)
_PASSING = (
    errno.EIO,
    errno.EAGAIN,
    errno.EBUSY,
    errno.ETIMEDOUT,
    errno.ESTALE,
    errno.ECONNRESET,
)  # as network drives give
_PLAIN_TEXT = (".txt", ".md", ".csv", ".tsv", ".las")


def parse_file(source: Source, options: ReadOptions) -> ParsedFile:
    """Never raises for the file's sake: one that can't be read comes back `rejected`, with the cause."""
    parsed, start = ParsedFile(source.name, source.root, datum=options.datum), time.perf_counter()
    try:
        data = _read_patiently(source)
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
        return _failed(source, "reading it ran out of memory")
    except Exception as error:  # libraries raise all kinds of error on damaged files
        log.debug("reading %s failed", source.name, exc_info=True)
        return _rejected(parsed, f"damaged or malformed, reading failed with {type(error).__name__}: {error}")
    if not any(block.text or block.table or block.labels for block in parsed.blocks) and parsed.status == Status.OK:
        return _rejected(parsed, "the file holds no text")
    return parsed


def _read_patiently(source: Source) -> bytes:
    for pause in RETRY_SECONDS:
        try:
            return source.read()
        except OSError as error:
            if error.errno not in _PASSING:
                raise
            time.sleep(pause)
    return source.read()


def _rejected(parsed: ParsedFile, cause: str) -> ParsedFile:
    return replace(parsed, blocks=[], notices=[Problem(cause, Status.REJECTED)])


def _failed(source: Source, cause: str) -> ParsedFile:
    """Without a hash, so that the next sync tries it again."""
    return _rejected(ParsedFile(source.name, source.root), cause)


def parse_files(
    sources: Sequence[Source], options: ReadOptions, workers: int | None = None, guarded: bool = False
) -> Iterator[ParsedFile]:
    """In the order given. Without `workers`, every core is used when there is enough to read.

    `guarded` reads even one file in a worker, within the limits of time and memory, unless it is a little plain text.
    """
    if workers is not None and workers < 1:
        raise GeoragError(f"workers must be at least 1, not {workers}")
    is_little = sum(source.size for source in sources) < MIN_PARALLEL_BYTES
    is_alone = len(sources) < 2 or workers == 1 or (workers is None and is_little)
    if is_alone and (
        not guarded or (is_little and all(source.name.lower().endswith(_PLAIN_TEXT) for source in sources))
    ):
        yield from (parse_file(source, replace(options, threads=workers or 0)) for source in sources)
        return
    cores = workers or os.cpu_count() or 1
    count = 1 if is_alone else min(cores, len(sources))
    # Two threads each let the last long scan use a core that another worker has left.
    options = replace(options, threads=max(min(2, cores), cores // count))
    yield from in_workers(partial(parse_file, options=options), _failed, sources, count)
