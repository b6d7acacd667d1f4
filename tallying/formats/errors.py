"""The one error of reading and writing files."""


class FileError(ValueError):
    """A file cannot be read or written as asked. The message is written for the user."""

    def __init__(self, cause: str, line: int | None = None, name: str = "") -> None:
        super().__init__(cause)
        self.cause, self.line, self.name = cause, line, name

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.name, f"line {self.line}" if self.line else ""]))
        return f"{place}: {self.cause}" if place else self.cause


def quoted(text: str) -> str:
    """A piece of the user's file, cut short and without control characters, for a message."""
    shown = "".join(character if character.isprintable() else " " for character in text[:60])
    return f"“{shown}{'…' * (len(text) > 60)}”"
