"""Titles and labels without Markdown's marks, for the results pages. The result document keeps them as written."""

from functools import lru_cache

from django.conf import settings
from django.db.models.functions import Left
from django.utils import translation

from polls.crowd.content.markdown import markdown_words
from polls.crowd.display import visible_label
from polls.crowd.privacy import EXCERPT, public_names, told_apart
from polls.models import Option, Question
from tallying.engine.document import Json

# Read further than is shown, so that a mark which opens in the excerpt is seen to close.
READ = 4 * EXCERPT


@lru_cache(maxsize=64)
def as_workers_read(poll_id: str, lot: str, rebuilt_at: int, number: int, *, for_team: bool) -> Json:
    """The `title` and `labels` of one question, as a page shows few. Like `public_names`, they hold until a rebuild."""
    if for_team:
        return _for_team(poll_id, number - 1)
    with translation.override(settings.LANGUAGE_CODE):
        names = public_names(poll_id, lot, rebuilt_at)
    position = sorted(names)[number - 1]  # the public's document has no gold
    return _for_public(poll_id, position, names[position])


def _for_team(poll_id: str, position: int) -> Json:
    question = Question.objects.filter(poll=poll_id, position=position).first()
    if question is None:  # a draft's items were replaced since the count
        return {}
    labels = {key: _words(seen) or label for key, label, seen, _text in _items(poll_id, position)}
    return {"title": _words(question.title), "labels": labels}


def _for_public(poll_id: str, position: int, names: dict[str, str]) -> Json:
    question = Question.objects.get(poll=poll_id, position=position)
    named = [
        (position, _words(seen) or _excerpt(text) or names[key], names[key], names[key])
        for key, _label, seen, text in _items(poll_id, position)
        if key in names
    ]
    return {"title": _excerpt(question.description) or _words(question.title), "labels": told_apart(named)[position]}


def _items(poll_id: str, position: int) -> list[tuple[str, str, str, str]]:
    """Each one's key, its label, that label if workers see it, and the start of its text."""
    options = Option.objects.filter(question__poll=poll_id, question__position=position, withdrawn=False)
    rows = options.values_list("key", "label", "system", Left("description", READ), "empty", "image", "media")
    return [
        (key, label, visible_label(key, label, system, bool(text or any(other))), text)
        for key, label, system, text, *other in rows
    ]


def _excerpt(text: str) -> str:
    return _words(text[:READ])[:EXCERPT].rstrip()


def _words(text: str) -> str:
    """A text that is nothing but marks keeps them."""
    return markdown_words(text) or text.strip()
