"""Text and tables for the terminal, in which users' words are never markup or escape codes."""

import re
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
PIPED_WIDTH = 120


def printable(text: str) -> str:
    return CONTROLS.sub("\ufffd", text.replace("\n", " ").replace("\t", " "))


class Terminal:
    def __init__(self) -> None:
        self.console = Console(highlight=False, width=None if sys.stdout.isatty() else PIPED_WIDTH)

    def say(self, text: str = "", style: str = "") -> None:
        self.console.print(self._text(text, style), soft_wrap=True)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[str]], words: Sequence[int] = (0,)) -> None:
        """The columns in `words` are set to the left, and the others to the right."""
        table = Table(box=box.SIMPLE_HEAD, show_edge=False)
        for column, heading in enumerate(headings):
            table.add_column(self._text(heading), justify="left" if column in words else "right", overflow="fold")
        for row in rows:
            table.add_row(*map(self._text, row))
        self.console.print(table)

    def _text(self, text: str, style: str = "") -> Text:
        encoding = self.console.encoding
        return Text(printable(text).encode(encoding, "replace").decode(encoding), style)
