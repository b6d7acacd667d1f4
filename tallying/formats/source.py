"""A file while it is being read: its text, the line reached, and an account of what was made of it."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from encodings import normalize_encoding
from functools import cached_property
from pathlib import PurePath
from typing import Any

import charset_normalizer
from charset_normalizer.utils import iana_name

from tallying.engine import CountError
from tallying.engine.settings import Setting
from tallying.formats.errors import FileError
from tallying.formats.limits import MAX_BYTES, MAX_LINE_LENGTH, MAX_ROWS

# In order of preference: text that is valid UTF-8 is almost never anything else.
USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
LINES_LISTED = 10
HEAD_LENGTH = 1 << 16


def _encoding(value: Any) -> str:
    try:
        name = iana_name(normalize_encoding(str(value)).lower())
        "".encode(name)
    except (ValueError, LookupError):
        raise ValueError("the name of an encoding, such as utf-8 or windows-1250") from None
    return name


def _unfenced(text: str) -> str:
    """Without the code fence that comes along from a chat or a README. Lines keep their numbers."""
    fence = re.match(r"(\s*)```\w*", text)
    return fence[1] + text[fence.end() :].rstrip().removesuffix("```") if fence else text


ENCODING = Setting("encoding", "The text encoding, if it is not UTF-8, UTF-16 or Windows-1252.", parse=_encoding)


@dataclass
class Skipped:
    reason: str
    count: int = 0
    lines: list[int] = field(default_factory=list)


class Source:
    def __init__(self, data: bytes, name: str, settings: Mapping[str, Any]) -> None:
        self.data, self.name = data, name
        self.extension = PurePath(name).suffix.lower()
        self.given = {key: value for key, value in settings.items() if value not in (None, "")}
        self.line: int | None = None
        self.account: list[str] = []
        self.skipped: dict[str, Skipped] = {}
        self.best = "The first option listed is best."

    def trial(self) -> "Source":
        """The same file with an account of its own, for a reading that may be thrown away."""
        other = copy(self)
        other.account, other.skipped = [], {}
        return other

    def setting(self, declared: Setting, stated: Any = None) -> Any:
        """The user's value, else the one that the file states, else the default."""
        return declared.read(self.given.get(declared.name, stated or None))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Gives each error the file's name and, if it has none, the line that was being read."""
        try:
            if len(self.data) > MAX_BYTES:
                raise FileError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB.")
            yield
        except FileError as error:
            raise FileError(error.cause, error.line or self.line, self.name) from None
        except CountError as error:
            raise FileError(str(error), self.line, self.name) from None

    @cached_property
    def utf8(self) -> bytes:
        """The text, kept as bytes because a stream over a large str takes four times the memory."""
        named = self.setting(ENCODING)
        candidates = [named] if named else USUAL_ENCODINGS
        # Ballots are mostly punctuation, which the library's default threshold takes for a wrong decoding.
        matches = charset_normalizer.from_bytes(
            self.data, cp_isolation=candidates, threshold=1e9, preemptive_behaviour=False, steps=1
        )
        text = next((str(m) for each in candidates for m in matches if each in m.could_be_from_charset), "\0")
        if self.data and "\0" in text:
            expected = named or "UTF-8, UTF-16 or Windows-1252"
            raise FileError(f"This is not text in {expected}. If it is text, name its encoding with encoding=…")
        if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
            raise FileError(f"The file has more than the limit of {MAX_ROWS:,} lines.")
        return _unfenced(text.strip("\ufeff\x1a")).encode(errors="replace")

    def _stream(self) -> io.TextIOWrapper:
        """The text, with every line end as a line feed."""
        return io.TextIOWrapper(io.BytesIO(self.utf8), encoding="utf-8")

    def raw_lines(self) -> Iterator[str]:
        for number, text in enumerate(self._stream(), 1):
            if len(text) > MAX_LINE_LENGTH:
                raise FileError(f"This line is longer than the limit of {MAX_LINE_LENGTH:,} characters.", number)
            yield text

    @cached_property
    def head(self) -> str:
        """Enough of the start to tell the format by."""
        return self._stream().read(HEAD_LENGTH)

    def lines(self) -> Iterator[str]:
        """The lines that are not empty, trimmed. `line` follows along."""
        for number, text in enumerate(self.raw_lines(), 1):
            self.line = number
            if text := text.strip():
                yield text
        self.line = None

    def say(self, sentence: str) -> None:
        if sentence not in self.account:
            self.account.append(sentence)

    def skip(self, reason: str, count: int = 1, line: int | None = None) -> None:
        entry = self.skipped.get(reason) or self.skipped.setdefault(reason, Skipped(reason))
        entry.count += count
        if len(entry.lines) < LINES_LISTED and (line := line or self.line) and line not in entry.lines:
            entry.lines.append(line)
