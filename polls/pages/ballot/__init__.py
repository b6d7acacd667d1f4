"""The ballot page, and what follows it."""

from polls.pages.ballot.cookies import browser_has_voted
from polls.pages.ballot.views import ballot_page

__all__ = ["ballot_page", "browser_has_voted"]
