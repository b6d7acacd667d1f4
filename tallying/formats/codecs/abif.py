"""ABIF, the Aggregated Ballot Information Format."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from tallying.engine import Ballot, Election
from tallying.engine.names import fold, tidy
from tallying.formats.errors import FileError
from tallying.formats.numerals import read_count, read_number, write_number
from tallying.formats.pile import Pile, named_tiers
from tallying.formats.registry import Capacity, Format
from tallying.formats.source import Source
from tallying.formats.streaming import ballots_of, commonest_first, encoded
from tallying.formats.unstorable import UNSTORABLE
from wording import Message

NAME = r'\[[^\]]*\]|"[^"]*"|[^\[\]"=>,/:#]++'
DECLARATION = re.compile(rf"=\s*+({NAME})\s*:\s*+({NAME})\s*(?:#.*)?")
CHOICE = re.compile(rf"\s*+({NAME})\s*(?:/\s*([^\s=>,#]+))?\s*([=>,]|#.*|$)")
METADATA = re.compile(r'"?(title|seats|unranked|ballot_shape)"?\s*:\s*("(?:[^"\\]|\\.)*"|\w+)')
LITERALS = ("null", "true", "false")


def recognises(source: Source) -> bool:
    return bool(
        re.search(r'^(?:=[^:\n]+:\s*[\["]|\{"?\w+"?\s*:|\d+\s*:[^/\n]+/\d+\s*[,>=][^/\n]+/\d)', source.head, re.M)
    )


def read(source: Source) -> Election:
    pile = Pile(source)
    tokens = _read_declarations(pile)
    for line in source.lines():
        if line[0] not in "#{=":
            _add_ballot(line, tokens, pile)
    return Election([pile.question()])


def _read_declarations(pile: Pile) -> dict[str, int]:
    """A first pass, as a name may be declared after the ballots that use it."""
    tokens: dict[str, int] = {}
    for line in pile.source.lines():
        if line[0] == "{":
            pile.stated |= {key: _value(text) for key, text in METADATA.findall(line) if text not in LITERALS}
        elif line[0] == "=":
            if not (match := DECLARATION.fullmatch(line)):
                raise FileError("abif-declaration", text=line)
            if (token := _bare(match[1])) in tokens:
                raise FileError("abif-declared-twice", token=token)
            tokens[token] = pile.options.declare(_bare(match[2]), pile.source)
    if (shape := pile.stated.get("ballot_shape")) in ("points", "ratings"):
        pile.shape = "points" if shape == "points" else "ratings"
    return {fold(token): index for token, index in tokens.items()} | tokens


def _value(text: str) -> str:
    with suppress(ValueError):
        return UNSTORABLE.sub(" ", str(json.loads(text)))
    return text.strip('"')


def _bare(name: str) -> str:
    return name[1:-1] if name[0] in '["' else name.strip()


def _choices(text: str) -> Iterator[re.Match[str]]:
    position = len(text) if text.startswith("#") else 0
    while position < len(text):
        if not (match := CHOICE.match(text, position)):
            raise FileError("abif-choice", text=text[position:])
        position = match.end()
        yield match


def _add_ballot(line: str, tokens: dict[str, int], pile: Pile) -> None:
    count, colon, text = line.partition(":")
    if not colon:
        raise FileError("abif-ballot", text=line)
    words = text.strip().split(">")
    if pile.shape == "ranking" and tokens.keys() >= {*words} and "".join(words).isalnum() and all(words):
        pile.add([tokens[word] for word in words], range(len(words)), read_count(count))
        return
    choices = list(_choices(text.strip()))
    items = []
    for name in (_bare(choice[1]) for choice in choices):
        declared = tokens[name] if name in tokens else tokens.get(fold(name))
        if declared is None and tokens and not pile.options.knows(name):
            pile.source.tell("undeclared-option", name=name, line=pile.source.line)
        items.append(pile.options[name] if declared is None else declared)
    pile.add(items, _marks(choices, pile), read_count(count))


def _marks(choices: Sequence[re.Match[str]], pile: Pile) -> list[float]:
    scores = [read_number(choice[2]) for choice in choices if choice[2]]
    signs = [choice[3] for choice in choices[:-1]]
    if pile.shape != "ranking":
        if len(scores) < len(choices) or (pile.shape == "points" and min(scores, default=0) < 0):
            raise FileError("abif-unscored", case=pile.shape)
        pile.source.best = Message("highest-is-best")
        return scores
    if scores and len(scores) == len(choices):
        if any(sign == ">" and a < b for sign, a, b in zip(signs, scores, scores[1:], strict=False)):
            raise FileError("abif-contradiction")
        pile.source.tell("ranked-by-score")
        return [-score for score in scores]
    if "," in signs:
        raise FileError("abif-commas")
    marks = [0.0] * bool(choices)
    for sign in signs:
        marks.append(marks[-1] + (sign == ">"))
    return marks


def write(election: Election) -> Iterator[bytes]:
    question = election.questions[0]
    profile = commonest_first(question.profile)
    tokens = [f"c{number}" for number in range(1, len(profile.options) + 1)]
    stated = {"version": "0.1", "title": question.title, "unranked": profile.unranked}
    if profile.shape != "ranking":
        stated["ballot_shape"] = profile.shape
    if seats := question.settings.get("seats"):
        stated["seats"] = seats
    header = [json.dumps({key: value}) for key, value in stated.items()]
    header += [f"={token}:{_enclose(tidy(name))}" for token, name in zip(tokens, profile.options, strict=True)]
    return encoded(
        chain(header, (f"{ballot.count}:{_write_choices(ballot, tokens)}" for ballot in ballots_of(profile)))
    )


def _enclose(name: str) -> str:
    if "]" in name and '"' in name:
        raise FileError("abif-name", name=name)
    return f'"{name}"' if "]" in name else f"[{name}]"


def _write_choices(ballot: Ballot, tokens: Sequence[str]) -> str:
    if ballot.values:
        return ",".join(f"{tokens[item]}/{write_number(value)}" for item, value in ballot.values.items())
    return ">".join(map("=".join, named_tiers(ballot, tokens)))


FORMAT = Format("abif", "ABIF", (".abif",), read, write, recognises, holds=Capacity(("ranking", "points", "ratings")))
