"""Long streams of values, held compressed while they pass from a worker to the store. They are never kept on disk."""

import pickle
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

VALUES_PER_PACK = 256
Packs = list[bytes]


def pack(values: Iterable[object]) -> Packs:
    stream = iter(values)
    batches = iter(lambda: list(islice(stream, VALUES_PER_PACK)), [])
    return [zlib.compress(pickle.dumps(batch), level=1) for batch in batches]


def unpack(packs: Packs) -> Iterator[Any]:
    return (value for data in packs for value in pickle.loads(zlib.decompress(data)))
