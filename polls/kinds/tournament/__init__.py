"""Tournaments: the organisers enter matches, and nobody votes."""

from polls.kinds.tournament.kind import Tournament

KIND = Tournament()
