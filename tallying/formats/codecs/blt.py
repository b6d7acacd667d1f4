"""BLT, the ballot file of STV programs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from tallying.engine import Election
from tallying.engine.names import tidy
from tallying.engine.profile import MAX_OPTIONS_ON_ONE_BALLOT
from tallying.formats.errors import FileError
from tallying.formats.numerals import read_count, read_number
from tallying.formats.pile import Pile, named_tiers
from tallying.formats.registry import Format
from tallying.formats.source import Source
from tallying.formats.streaming import ballots_of, commonest_first, encoded

SIZES = re.compile(r"(\d{1,9})\s+(\d{1,9})")
STATEMENT = re.compile(r"#\s*unranked:\s*(\w+)", re.IGNORECASE)
OPTION = re.compile(r"\[\s*(\w+)([^\]]*)\]\s*(?:#.*)?")
COMMENTED_NAME = re.compile(
    r"#\s*(?:(?:alternative|candidate|option)\s+(?:name\s+)?)?(\d{1,4})\s*[:.=]\s*(.+)", re.IGNORECASE
)
BALLOT_ID = re.compile(r"^\([^)]*\)")
NAME = r'"((?:[^"]|"")*+)"|“([^“”]*)”'
QUOTED_NAMES = re.compile(rf"((?:(?:{NAME})\s*)++)(?:#.*)?")


def recognises(source: Source) -> bool:
    return bool(re.match(r"\s*(?:#.*\n\s*)?\d+[ \t]+\d+[ \t]*(?:#.*)?\n\s*(?:-\d|\[\w|\d.*\s0[ \t]*\n)", source.head))


def read(source: Source) -> Election:
    pile = Pile(source)
    commented: dict[int, str] = {}
    lines = _uncommented(pile, commented)
    sizes = SIZES.fullmatch(next(lines, "").partition("#")[0].strip())
    if not sizes:
        raise FileError("blt-sizes")
    size, pile.stated["seats"] = int(sizes[1]), sizes[2]
    if size > MAX_OPTIONS_ON_ONE_BALLOT:
        raise FileError("blt-too-many-candidates", candidates=size, limit=MAX_OPTIONS_ON_ONE_BALLOT)
    withdrawn = _read_ballots(lines, size, pile)
    _read_names(lines, size, pile, commented)
    question = pile.question()
    if withdrawn:
        names = question.profile.options
        source.tell("withdrawn-candidates", names=[names[each] for each in sorted(withdrawn)])
        standing = [name for each, name in enumerate(names) if each not in withdrawn]
        question = replace(question, profile=question.profile.select(standing))
    return Election([question])


def _uncommented(pile: Pile, commented: dict[int, str]) -> Iterator[str]:
    """Gathers the names that comments give, such as `# ALTERNATIVE NAME 1: Ann` or `# "Ann"`."""
    for line in pile.source.lines():
        if line[0] != "#":
            yield line
        elif match := STATEMENT.fullmatch(line):
            pile.stated["unranked"] = match[1]
        elif match := COMMENTED_NAME.fullmatch(line):
            commented[int(match[1])] = match[2].strip('"')
        elif match := re.fullmatch(NAME, line[1:].strip()):
            commented[len(commented) + 1] = match[1] or match[2] or ""


def _read_ballots(lines: Iterator[str], size: int, pile: Pile) -> set[int]:
    """Reads up to the lone 0, and returns who withdrew."""
    withdrawn: set[int] = set()
    nicknames: dict[str, str] = {}
    numbers = {str(item + 1): item for item in range(size)}
    for line in lines:
        count, *listed = line.split()
        if listed and listed.pop() == "0" and count.isdecimal() and numbers.keys() >= {*listed} and not nicknames:
            # Nearly every line is so plain.
            pile.add([numbers[word] for word in listed], range(len(listed)), read_count(count))
            continue
        if option := OPTION.fullmatch(line):
            withdrawn.update(_read_option(option[1].lower(), option[2].split(), size, nicknames, pile))
            continue
        words = BALLOT_ID.sub("", line).partition("#")[0].split()
        if words == ["0"]:
            return withdrawn
        if words and words[0].startswith("-") and not pile.counts:
            withdrawn.update(_candidate(word.removeprefix("-"), size) for word in words)
        elif len(words) < 2 or words[-1] != "0":
            raise FileError("blt-ballot", text=line)
        else:
            choices = ["=".join(nicknames.get(name, name) for name in word.split("=")) for word in words[1:]]
            _add_ballot([words[0], *choices], size, pile)
    raise FileError("blt-cut-short")


def _read_option(name: str, words: Sequence[str], size: int, nicknames: dict[str, str], pile: Pile) -> list[int]:
    """A line such as `[withdrawn 2 5]`. Returns who withdrew."""
    if name == "withdrawn":
        return [_candidate(nicknames.get(word, word), size) for word in words]
    if name == "nick":
        nicknames.update({word: str(number) for number, word in enumerate(words, 1)})
    else:
        pile.source.skip("blt-option", name=name)
    return []


def _add_ballot(words: Sequence[str], size: int, pile: Pile) -> None:
    tiers = [word.split("=") for word in words[1:-1] if word != "-"]
    if gaps := len(words) - 2 - len(tiers):
        pile.source.skip("skipped-ranks", gaps)
    items = [_candidate(word, size) for tier in tiers for word in tier]
    marks = [place for place, tier in enumerate(tiers) for _ in tier]
    if words[0].isdecimal() or (weight := read_number(words[0])) <= 0 or weight.is_integer():
        pile.add(items, marks, read_count(re.sub(r"\.0*$", "", words[0])))
    else:
        pile.add(items, marks, weight=weight)


def _candidate(word: str, size: int) -> int:
    if not (word.isdecimal() and len(word) < 10 and 1 <= int(word) <= size):
        raise FileError("blt-candidate", candidates=size, text=word)
    return int(word) - 1


def _read_names(lines: Iterator[str], size: int, pile: Pile, commented: dict[int, str]) -> None:
    names: list[str] = []
    for line in lines:
        if len(names) > size:
            pile.source.skip("lines-after-title")
        elif match := QUOTED_NAMES.fullmatch(line):
            names += [straight.replace('""', '"') or curly for straight, curly in re.findall(NAME, match[1])]
        elif re.fullmatch(r"[\d\s=]+\s0", line):
            raise FileError("blt-late-ballot")
        else:
            names.append(line[1:-1] if len(line) > 1 and line[0] == line[-1] == '"' else line)
    if len(names) < min(size, 2) and commented.keys() >= set(range(1, size + 1)):
        title = names or [commented.get(size + 1, "")]
        names = [*(commented[number] for number in range(1, size + 1)), *title]
    if len(names) < size:
        raise FileError("blt-names-missing", promised=size, found=len(names))
    for name in names[:size]:
        pile.options.declare(name, pile.source)
    pile.stated["title"] = "".join(names[size : size + 1])


def write(election: Election) -> Iterator[bytes]:
    question = election.questions[0]
    profile = commonest_first(question.profile)
    numbers = [str(number) for number in range(1, len(profile.options) + 1)]
    ballots = (
        " ".join([str(ballot.count), *map("=".join, named_tiers(ballot, numbers)), "0"])
        for ballot in ballots_of(profile)
    )
    names = ['"' + tidy(name).replace('"', '""') + '"' for name in (*profile.options, question.title)]
    # After the title, where programs that know no comments have stopped reading. "last" is BLT's own meaning.
    statement = ["# unranked: unknown"] if profile.unranked == "unknown" else []
    return encoded(chain([f"{len(numbers)} {question.settings.get('seats') or 1}"], ballots, ["0"], names, statement))


FORMAT = Format("blt", "BLT", (".blt",), read, write, recognises)
