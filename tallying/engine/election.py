"""Questions with their ballots: what a file or a ballot box hands to the count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tallying.engine.profile import Profile


@dataclass(frozen=True)
class Question:
    title: str
    profile: Profile
    methods: Sequence[str] = ()  # the official one first; empty for the defaults
    settings: Mapping[str, Any] = field(default_factory=dict)  # each goes to the methods that declare it
    labels: Mapping[str, str] = field(default_factory=dict)  # by key, where the label is not the key
    gold: Sequence[Sequence[str]] = ()  # the right ranking, in tiers, where the requester knows it
    systems: Mapping[str, str] = field(default_factory=dict)  # by key: what made the item, where that is known
    characters: Mapping[str, int] = field(default_factory=dict)  # by key: the length of what a worker reads
    prompt: str = ""  # the same for questions that are asked in the same words
    description: str = ""  # those words, for a file. No count reads them
    category: str = ""
    # By name, where each ballot answers several criteria. `profile` is the first of them.
    criteria: Mapping[str, Profile] = field(default_factory=dict)


@dataclass(frozen=True)
class Election:
    questions: Sequence[Question]
    # Row i of every profile is one voter's ballot. In crowd data each row answers only its own question.
    aligned: bool = True

    @property
    def ballots(self) -> int:
        each = [question.profile.ballots for question in self.questions]
        return max(each, default=0) if self.aligned else sum(each)
