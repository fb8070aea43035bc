"""What users can choose about chunking."""

from collections.abc import Callable, Sized
from dataclasses import dataclass
from typing import NamedTuple

from georag_li.document.scripts import han_share
from georag_li.errors import GeoragError

CHINESE_SIZES, ENGLISH_SIZES = (300, 800), (500, 1200)  # characters: the least worth a chunk, and the most
MIN_HAN_SHARE = 0.15
LEAST_SHARE = 0.4  # of a limit that the user gives
LANGUAGE_SAMPLE = 4000  # characters


class Budget(NamedTuple):
    least: int
    most: int
    size: Callable[[str], int]

    def fits(self, text: str) -> bool:
        return self.size(text) <= self.most


@dataclass(frozen=True)
class ChunkOptions:
    chunk_size: int | None = None  # in characters, or in tokens when there is a tokenizer
    tokenizer: Callable[[str], Sized] | None = None
    overlap_sentences: int = 1
    summaries: bool = False

    def __post_init__(self) -> None:
        if self.chunk_size is not None and self.chunk_size < 1:
            raise GeoragError(f"chunk_size must be at least 1, not {self.chunk_size}")
        if self.tokenizer is not None and self.chunk_size is None:
            raise GeoragError("a tokenizer needs chunk_size, its limit in tokens")
        if self.overlap_sentences < 0:
            raise GeoragError("overlap_sentences can't be negative")

    def budget(self, sample: str, context: str) -> Budget:
        """The sizes for text like the sample. A model's limit must also hold the context embedded with it."""
        if self.chunk_size is None:
            return Budget(
                *(CHINESE_SIZES if han_share(sample[:LANGUAGE_SAMPLE]) > MIN_HAN_SHARE else ENGLISH_SIZES), len
            )
        if (tokenizer := self.tokenizer) is None:
            return Budget(round(self.chunk_size * LEAST_SHARE), self.chunk_size, len)
        most = max(self.chunk_size - len(tokenizer(context)), self.chunk_size // 4, 1)
        return Budget(round(most * LEAST_SHARE), most, lambda text: len(tokenizer(text)))
