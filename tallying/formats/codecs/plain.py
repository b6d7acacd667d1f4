"""A ballot a line, as people type it."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from tallying.engine import Election
from tallying.engine.names import fold, tidy
from tallying.formats.errors import FileError, quoted
from tallying.formats.notation import Notation, Written, hide_quoted, split_ballot, write_ballot, write_names
from tallying.formats.numerals import read_count
from tallying.formats.pile import Pile
from tallying.formats.registry import Capacity, Format
from tallying.formats.source import Source
from tallying.formats.streaming import ballots_of, commonest_first, encoded

STATEMENT = re.compile(r"#\s*(title(?=:)|seats(?=:\s*\d+$)|unranked(?=:\s*\w+$)):(.*)", re.IGNORECASE)
# Not the sign in “C#”, “Plan #2” or “A > #general”.
COMMENT = re.compile(r"(?<=[^>=,;\s])\s+#(?!\d)|(?<=:)\s+#\s")
COUNT = re.compile(r"([-+]?\d+(?:[.,\s]\d+)*)\s*(?::|[x×*]\s)")
NUMBERS_WITH_POINTS = re.compile(r"\d+\s*:\s*[\d.]+(\s*[,;][^:,;]+:\s*[\d.]+)+")
TITLE_LINES = 3


def read(source: Source) -> Election:
    pile = Pile(source)
    notation, titles = Notation(pile), _titles(source)
    for line in source.lines():
        if source.line in titles:
            pile.stated.setdefault("title", line.rstrip(":"))
            source.skip(f"The title {quoted(line)}; if it is a ballot, put “1:” before it")
        elif line[0] != "#":
            count, written, hidden = _split_line(line)
            pile.add(*notation.index(written, hidden), 1 if count is None else count)
        elif match := STATEMENT.fullmatch(line):
            pile.stated[match[1].lower()] = match[2].strip()
        else:
            source.skip("Comments")
    notation.check_names()
    return Election([pile.question()])


def _split_line(line: str) -> tuple[int | None, Written, list[str]]:
    text, hidden = hide_quoted(line)
    if "#" in text:
        text = COMMENT.split(text, maxsplit=1)[0]
    match = COUNT.match(text)
    if not match or NUMBERS_WITH_POINTS.fullmatch(text):
        return None, split_ballot(text), hidden
    return read_count(match[1]), split_ballot(text[match.end() :].strip()), hidden


def _titles(source: Source) -> set[int | None]:
    """The opening lines that are prose: several words, no ranking sign, and nothing that a later ballot names."""
    lines = ((source.line, line) for line in source.lines() if line[0] != "#")
    opening = []
    for number, line in islice(lines, TITLE_LINES):
        if re.search(r'[>=→≻"]', line) or COUNT.match(line) or _split_line(line)[1].scored:
            break
        if line.endswith(":") or re.search(r"\w\s+\w", line):
            opening.append((number, {fold(name) for name in _split_line(line)[1].names}))
        else:
            break
    named, ranks = set(), False
    for line in source.lines() if opening else ():
        if line[0] != "#" and source.line > opening[-1][0]:  # type: ignore[operator]
            _, written, hidden = _split_line(line)
            named.update(written.names, hidden)
            ranks |= len(written.names) > 1
    later = {fold(name) for name in named}
    titles: set[int | None] = set()
    for number, names in reversed(opening):
        if names & later or not ranks:
            later |= names
            ranks |= len(names) > 1
            titles.clear()
        else:
            titles.add(number)
    return titles


def write(election: Election) -> Iterator[bytes]:
    question = election.questions[0]
    profile = commonest_first(question.profile)
    names = write_names(profile.options)
    if profile.shape == "points" and not len(profile.items):
        raise FileError(
            "Plain text cannot tell that ballots give points when none of them gives any. CSV and xlsx can."
        )
    header = [f"# title: {tidy(question.title)}", f"# unranked: {profile.unranked}"]
    if seats := question.settings.get("seats"):
        header.append(f"# seats: {seats}")
    listing = ", ".join(f"{name}:0" for name in names) if profile.shape == "points" else " = ".join(names)
    ballots = (f"{ballot.count}: {write_ballot(ballot, names)}" for ballot in ballots_of(profile))
    return encoded(chain(header, [f"0: {listing}"], ballots))


FORMAT = Format("txt", "Plain text", (".txt",), read, write, holds=Capacity(("ranking", "points")))
