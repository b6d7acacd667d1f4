"""Filters for the requester's pages, and for the panels that a crowd job puts on shared pages."""

from django.template import Library

from polls.crowd.catalogue import catalogue_of
from polls.crowd.content.markdown import markdown_words
from polls.crowd.setup import MARKDOWN
from polls.models import Poll

ENOUGH_FOR_AN_EXCERPT = 2_000

register = Library()


@register.filter
def has_leaderboard(poll: Poll) -> bool:
    return catalogue_of(poll).has_leaderboard


@register.filter
def as_read(text: str, poll: Poll) -> str:
    """The start of an item or a prompt as workers read it, to be cut to an excerpt."""
    return markdown_words(text[:ENOUGH_FOR_AN_EXCERPT]) if poll.setup["text_format"] == MARKDOWN else text
