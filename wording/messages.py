"""A message is a code with parameters. Its sentence is in the catalogue, and gives each parameter's type:

    Message("never-compared", options=["a", "b"])
    "No ballot compares {options:options} with another option."

Codes and parameters are stored and published, so they keep their meaning. Sentences may change freely.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from string import Formatter
from typing import Any, Literal

from wording import values
from wording.catalogue import sentences
from wording.language import gettext, in_english, ngettext

# What a poll collects: voters' ballots on options, matches between teams, or workers' judgments of items.
# In a preview, "menus" has the sentences that point to a menu in place of a setting.
Vocabulary = Literal["ballots", "matches", "judgments", "menus"]


class Message:
    """Parameters are JSON values or messages. `case` picks one of a code's sentences, and `count` the plural form."""

    def __init__(self, code: str, /, **params: Any) -> None:
        self.code, self.params = code, params
        self.words: Words | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.code, self.params) == (other.code, other.params)

    def __hash__(self) -> int:
        return hash(self.code)

    def __repr__(self) -> str:
        return f"Message({self.code!r}, **{self.params!r})"

    def __str__(self) -> str:
        return (self.words or Words()).say(self)

    @property
    def message(self) -> str:
        return (self.words or Words()).english(self)

    @property
    def facts(self) -> dict[str, Any]:
        return _facts(self)

    def about(self, words: "Words") -> "Message":
        """A copy whose `str` and `message` have one question's labels, currency and vocabulary."""
        copy = Message(self.code, **self.params)
        copy.words = words
        return copy

    def to_json(self, words: "Words | None" = None) -> dict[str, Any]:
        return self.facts | {"message": words.english(self) if words else self.message}


class Words(Formatter):
    """Says messages about one question: with its options' labels, in its currency and in its vocabulary."""

    def __init__(
        self,
        labels: Mapping[str, str] | None = None,
        money: values.Money | None = None,
        vocabulary: Vocabulary = "ballots",
    ) -> None:
        labels = labels or {}
        uses = Counter(labels.values())
        self.labels = {key: label if uses[label] == 1 else f"{label} ({key})" for key, label in labels.items()}
        self.money, self.vocabulary = money or values.Money(), vocabulary

    def say(self, message: Message | Mapping[str, Any] | str) -> str:
        """Takes a message or its JSON. Format 1 stored only English, alone or as `message`, which stays as it is."""
        if isinstance(message, str):
            return message
        if isinstance(message, Message):
            code, params = message.code, message.params
        elif "params" in message:
            code, params = message["code"], message["params"]
        else:
            return message["message"]
        key = f"{code}.{params['case']}" if "case" in params else code
        sentence = sentences().get(f"{key}/{self.vocabulary}") or sentences()[key]
        text = gettext(sentence) if isinstance(sentence, str) else ngettext(*sentence, params["count"])
        return self.vformat(text, (), params) if "{" in text else text

    def english(self, message: Message) -> str:
        with in_english():
            return self.say(message)

    def label(self, key: str) -> str:
        return self.labels.get(key, str(key))

    def name(self, key: str) -> str:
        """A label to go inside a sentence."""
        return values.quoted(self.label(key))

    def names(self, keys: Sequence[str]) -> str:
        return values.some_of([self.name(key) for key in keys])

    def order(self, tiers: Sequence[Sequence[str]]) -> str:
        return " > ".join(" = ".join(values.isolated(self.label(key)) for key in tier) for tier in tiers)

    def format_field(self, value: Any, format_spec: str) -> str:
        return TYPES[format_spec](self, value)


TYPES: dict[str, Callable[[Words, Any], str]] = {
    "option": Words.name,
    "options": Words.names,
    "all_options": lambda words, keys: values.joined([words.name(key) for key in keys]),
    "order": Words.order,
    "money": lambda words, minor: words.money(minor),
    "amount": lambda words, major: words.money.in_major_units(Decimal(major)),
    "number": lambda _words, value: values.number(value),
    "figure": lambda _words, value: values.number(value, decimals=6),
    "tenths": lambda _words, value: values.localised(f"{value:,.1f}"),
    "signed": lambda _words, value: values.localised(f"{value:+,.1f}"),
    "percent": lambda _words, share: values.percent(share),
    "chance": lambda _words, share: values.chance_in_words(share),
    "message": Words.say,
    "messages": lambda words, messages: values.joined([words.say(each) for each in messages]),
    "titles": lambda words, messages: values.joined([values.quoted(words.say(each)) for each in messages]),
    "any_title": lambda words, messages: values.alternatives([values.quoted(words.say(each)) for each in messages]),
    # What a user wrote: whole, or as much of it as a refusal should repeat.
    "name": lambda _words, name: values.quoted(name),
    "excerpt": lambda _words, text: values.excerpt(str(text)),
    "excerpts": lambda _words, texts: values.some_of([values.excerpt(text) for text in texts]),
    "columns": lambda _words, texts: values.some_of([values.excerpt(text) for text in texts], values.MOST_COLUMNS),
    # A title that is marked for translation where it is declared, such as a format's.
    "title": lambda _words, title: gettext(title),
    # What is the same in every language: a setting, a method's name, an address, a line number.
    "literal": lambda _words, value: str(value),
    "literals": lambda _words, names: values.joined(list(map(str, names))),
    "choices": lambda _words, names: values.alternatives(list(map(str, names))),
}


def _facts(value: Any) -> Any:
    if isinstance(value, Message):
        return {"code": value.code, "params": {name: _facts(each) for name, each in value.params.items()}}
    return [_facts(each) for each in value] if isinstance(value, list | tuple) else value
