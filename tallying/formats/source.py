"""A file while it is being read: its text, the line reached, and an account of what was made of it."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any

from tallying.engine import CountError
from tallying.engine.settings import BadValue, Setting
from tallying.formats.errors import ColumnFacts, FileError, file_message
from tallying.formats.limits import MAX_BYTES, MAX_LINE_LENGTH, MAX_ROWS
from wording import Message
from wording.language import gettext_noop as _

# Ballots hold too few words to tell one 8-bit encoding from another.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
LINES_LISTED = 10
HEAD_LENGTH = 1 << 16


def _encoding(value: Any) -> str:
    try:
        "".encode(name := str(value))
    except (ValueError, LookupError):
        raise BadValue("encoding") from None
    return name


def _unfenced(text: str) -> str:
    """Without the code fence that comes along from a chat or a README. Lines keep their numbers."""
    fence = re.match(r"(\s*)```\w*", text)
    return fence[1] + text[fence.end() :].rstrip().removesuffix("```") if fence else text


ENCODING = Setting("encoding", _("The text encoding, if it is not UTF-8, UTF-16 or Windows-1252."), parse=_encoding)


@dataclass
class Skipped:
    count: int = 0
    lines: list[int] = field(default_factory=list)


class Source:
    def __init__(self, data: bytes, name: str, settings: Mapping[str, Any] | None) -> None:
        """`settings` is None where the user can give none, so that a refusal must ask for another file."""
        self.data, self.name = data, name
        self.extension = PurePath(name).suffix.lower()
        self.given = {key: value for key, value in (settings or {}).items() if value not in (None, "")}
        self.remedy = "file" if settings is None else "setting"
        self.line: int | None = None
        self.account: list[Message] = []
        self.skipped: dict[Message, Skipped] = defaultdict(Skipped)
        self.best = Message("first-is-best")
        self.columns: list[ColumnFacts] = []

    def trial(self) -> "Source":
        """The same file with an account of its own, for a reading that may be thrown away."""
        other = copy(self)
        other.account, other.skipped = [], defaultdict(Skipped)
        return other

    def setting(self, declared: Setting, stated: Any = None) -> Any:
        """The user's value, else the one that the file states, else the default."""
        return declared.read(self.given.get(declared.name, stated or None))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Gives each error the file's name and, if it has none, the line that was being read."""
        try:
            if len(self.data) > MAX_BYTES:
                raise FileError("file-too-large", megabytes=MAX_BYTES >> 20)
            yield
        except FileError as error:
            error.line, error.name = error.line or self.line, self.name
            error.columns = error.columns or self.columns
            raise
        except CountError as error:
            refusal = FileError("uncountable", self.line, self.name, cause=error.reason)
            refusal.columns = self.columns
            raise refusal from None

    @cached_property
    def utf8(self) -> bytes:
        """The text, kept as bytes because a stream over a large str takes four times the memory."""
        import chardet  # most processes never read a file

        named = self.setting(ENCODING)
        encoding = named or chardet.detect(self.data, include_encodings=ENCODINGS, max_bytes=MAX_BYTES)["encoding"]
        try:
            text = self.data.decode(encoding) if encoding else None
        except UnicodeError:
            text = None
        if text is None or "\0" in text:
            raise FileError("not-text", case="named" if named else self.remedy, encoding=named)
        if len(text) > MAX_ROWS and any(end in text and text.count(end) > MAX_ROWS for end in "\n\r"):
            raise FileError("too-many-lines", limit=MAX_ROWS)
        return _unfenced(text.strip("\ufeff\x1a")).encode(errors="replace")

    def _stream(self) -> io.TextIOWrapper:
        """The text, with every line end as a line feed."""
        return io.TextIOWrapper(io.BytesIO(self.utf8), encoding="utf-8")

    def raw_lines(self) -> Iterator[str]:
        return self._stream() if len(self.utf8) <= MAX_LINE_LENGTH else self._short_lines()

    def _short_lines(self) -> Iterator[str]:
        for number, text in enumerate(self._stream(), 1):
            if len(text) > MAX_LINE_LENGTH:
                raise FileError("line-too-long", number, limit=MAX_LINE_LENGTH)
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

    def tell(self, code: str, /, **params: Any) -> None:
        if (message := file_message(code, **params)) not in self.account:
            self.account.append(message)

    def skip(self, code: str, /, count: int = 1, line: int | None = None, **params: Any) -> None:
        entry = self.skipped[file_message(code, **params)]
        entry.count += count
        if len(entry.lines) < LINES_LISTED and (line := line or self.line) and line not in entry.lines:
            entry.lines.append(line)
