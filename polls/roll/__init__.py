"""The roll of a poll: who may vote, and who is casting this ballot."""

from polls.roll.identity import Participant, identify

__all__ = ["Participant", "identify"]
