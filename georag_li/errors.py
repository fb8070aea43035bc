"""The errors that georag-li raises on purpose."""

from collections.abc import Sequence
from importlib import import_module
from types import ModuleType


class GeoragError(Exception):
    """A fault whose message tells the user what to do."""


class UnreadableError(GeoragError):
    """A file can't be read. The message is the cause."""


class NeedsPasswordError(UnreadableError):
    def __init__(self, tried: Sequence[str]) -> None:
        super().__init__("needs a password" + ", and none of those given opens it" * bool(tried))


class MissingExtraError(GeoragError, ImportError):
    """An optional part is needed and not installed."""

    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(f'{purpose} needs the "{extra}" extra: run pip install ".[{extra}]" in the georag-li folder')


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(purpose, extra) from error
