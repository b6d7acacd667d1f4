"""A list of options as people paste or type it."""

import re

BULLET = re.compile(r"[-*–]\s+|[•◦▪·]\s*")


def pasted_options(text: str, *, may_be_inline: bool = True) -> list[str]:
    """One a line, without the list's bullets or numbers. A lone line cannot be a poll, so it is split."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) == 1 and may_be_inline:
        separator = next((mark for mark in "\t;,，、" if mark in lines[0]), "\n")
        lines = [part.strip() for part in lines[0].split(separator) if part.strip()]
    # Only when every line has its mark, so that “1. FC Köln” keeps its name.
    marks = [BULLET.match(line) or re.match(rf"{number}[.)]\s+", line) for number, line in enumerate(lines, 1)]
    if len(lines) > 1 and all(marks):
        return [mark.string[mark.end() :] for mark in marks if mark]
    return lines
