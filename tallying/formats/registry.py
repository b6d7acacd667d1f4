"""The file formats. Each is one module in `codecs/` that defines `FORMAT`."""

import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from tallying.engine import Election
from tallying.engine.ballot import Shape
from tallying.engine.settings import Setting
from tallying.formats import codecs
from tallying.formats.source import Source


@dataclass(frozen=True)
class Capacity:
    """What a format can hold besides one question's rankings, with ties and counts."""

    shapes: tuple[Shape, ...] = ("ranking",)
    questions: bool = False
    weights: bool = False
    subsets: bool = False  # ballots that were shown only some options


EVERYTHING = Capacity(("ranking", "pairs", "points", "ratings"), questions=True, weights=True, subsets=True)


@dataclass(frozen=True)
class Format:
    """`write` refuses when it is called, not when its result is first read."""

    name: str
    title: str
    extensions: tuple[str, ...]
    read: Callable[[Source], Election]
    write: Callable[[Election], Iterator[bytes]] | None = None
    recognises: Callable[[Source], bool] | None = None  # by content, where the file's name does not tell
    settings: tuple[Setting, ...] = ()
    holds: Capacity = Capacity()
    content_type: str = "text/plain; charset=utf-8"

    @property
    def extension(self) -> str:
        """Without the dot, and fit for any ballots that the format holds."""
        return self.extensions[0].removeprefix(".")


@cache
def all_formats() -> dict[str, Format]:
    modules = [import_module(f"{codecs.__name__}.{module.name}") for module in pkgutil.iter_modules(codecs.__path__)]
    return {module.FORMAT.name: module.FORMAT for module in modules}


def format_by_extension(extension: str) -> Format | None:
    return next((each for each in all_formats().values() if extension.lower() in each.extensions), None)
