"""The count, on numpy and scipy alone: a Profile goes in and an Outcome comes out."""

from tallying.engine.ballot import Ballot
from tallying.engine.counting import count
from tallying.engine.election import Election, Question
from tallying.engine.errors import CountError
from tallying.engine.outcome import Outcome
from tallying.engine.profile import Profile

__all__ = ["Ballot", "CountError", "Election", "Outcome", "Profile", "Question", "count"]
