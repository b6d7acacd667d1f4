"""Who is elected and who is still in, part of the way through a count, and what the seating allows next.

This is guard and doom, for every rule: a candidate is guarded if every outcome that keeps the terms includes it,
and doomed if none does.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tallying.engine.outcome import Outcome
from tallying.engine.rules.seats import Seating, copies_of
from wording import Message


@dataclass(frozen=True, eq=False)
class Race:
    """Candidates are indices into `keys`. Each step keeps some outcome within the terms possible."""

    seating: Seating
    keys: tuple[str, ...]  # the options, then a copy of “re-open nominations” for each further seat
    reopens: tuple[int, ...]  # that option and its copies; each enters when the one before it is elected
    sitting: frozenset[int]
    continuing: frozenset[int]
    elected: frozenset[int] = frozenset()
    unfilled: int = 0  # seats that nobody is left to take

    @classmethod
    def of(cls, options: Sequence[str], seating: Seating) -> "Race":
        keys, reopens = list(options), []
        if seating.reopen is not None:
            keys += copies_of(seating.reopen, seating.seats)
            reopens = [keys.index(seating.reopen), *range(len(options), len(keys))]
        sitting = frozenset(index for index, key in enumerate(options) if key in seating.sitting)
        return cls(seating, tuple(keys), tuple(reopens), sitting, frozenset(range(len(options)))).excluding(())

    @property
    def open_seats(self) -> int:
        return self.seating.seats - len(self.elected) - self.unfilled

    @property
    def vacancies(self) -> int:
        return self.unfilled + len(self.elected.intersection(self.reopens))

    @property
    def newcomer_seats(self) -> int:
        """The open seats that belong to no sitting member."""
        return self.open_seats - len(self.sitting - self.elected)

    @cached_property
    def reopening(self) -> frozenset[int]:
        """The copy of “re-open nominations” that is in the count, if one is."""
        return self.continuing.intersection(self.reopens)

    @property
    def in_play(self) -> frozenset[int]:
        """All who hold votes or may yet do so."""
        return self.continuing.union(self.elected, self.reopens if self.reopening else ())

    def option(self, index: int) -> int:
        """The option on the ballot for which a candidate stands."""
        return self.reopens[0] if index in self.reopens else index

    def named(self, indices: Iterable[int]) -> list[str]:
        return [self.keys[index] for index in indices]

    def electing(self, chosen: Collection[int]) -> "Race":
        fresh = [self.reopens.index(index) + 1 for index in self.reopening.intersection(chosen)]
        entering = [self.reopens[number] for number in fresh if number < len(self.reopens)]
        continuing = self.continuing.difference(chosen).union(entering)
        return replace(self, continuing=continuing, elected=self.elected.union(chosen))

    def excluding(self, losers: Iterable[int]) -> "Race":
        """Once “re-open nominations” is out, any seat that the others cannot take is vacant."""
        race = self._without(losers)
        missing = 0 if race.reopening else race._fewest_vacancies - race.vacancies
        return replace(race, unfilled=race.unfilled + int(missing)) if missing > 0 else race

    def admits(self, chosen: Collection[int]) -> bool:
        """Whether these can all be elected."""
        return len(chosen) <= self.open_seats and (not self.seating.binds or self.electing(chosen)._conforms)

    def can_spare(self, losers: Collection[int]) -> bool:
        """Whether these can go out together, and leave a candidate for every seat."""
        enough = len(self.continuing) - len(losers) >= self.open_seats
        return enough and self.sitting.isdisjoint(losers) and self._without(losers)._conforms

    def guards(self, index: int) -> bool:
        """For a race that is not settled."""
        if not self.seating.binds or index in self.reopens:
            return False
        return index in self.sitting or not self._conforms_without(self._stand_ins.get(index, index))

    @cached_property
    def doomed(self) -> tuple[int, ...]:
        if not self.seating.binds:
            return ()
        barred = {index for index in set(self._stand_ins.values()) if not self.admits([index])}
        return tuple(index for index in sorted(self.continuing) if self._stand_ins[index] in barred)

    def settled(self) -> "Race":
        """With every seat decided, if no choice is left. Nobody is elected unopposed against “re-open nominations”."""
        if not self.open_seats:
            return self
        able = self.continuing.difference(self.doomed)
        rivals = able - self.sitting - self.reopening
        if len(able) > self.open_seats or (rivals and able & self.reopening):
            return self
        race = self.electing(able)
        return replace(race, unfilled=race.unfilled + race.open_seats)

    def why_doomed(self, index: int) -> Message:
        """A note that lacks only the `options` that it is about."""
        limits = self.seating.limits
        if limits:
            taken = limits.seats_of_groups(self._members)
            for group in limits.kinds.get(self.keys[index], ()):
                if group in limits.most and taken[group] >= limits.most[group]:
                    return _passed_over("cap", group=group, seats=limits.most[group])
        if self.newcomer_seats <= 0:
            return _passed_over("sitting")
        if len(self._members) >= self.seating.most_members:
            return _passed_over("refilled")
        if limits and (short := [group for group, least in limits.least.items() if taken[group] < least]):
            return _passed_over("reserved", groups=short)
        return _passed_over("limits")

    def why_guarded(self, index: int) -> Message:
        """The same for those who go out in this candidate's place."""
        case = "for-sitting" if index in self.sitting else "for-limits"
        return _passed_over(case, option=self.keys[index])

    @cached_property
    def _stand_ins(self) -> dict[int, int]:
        """For each continuing candidate, one whom the terms treat alike, so that they are asked once for all such."""
        kinds = self.seating.limits.kinds if self.seating.limits else {}
        firsts: dict[object, int] = {}
        sitting, reopening, keys = self.sitting, self.reopening, self.keys
        return {
            index: firsts.setdefault((index in sitting, index in reopening, kinds.get(keys[index])), index)
            for index in self.continuing
        }

    def _conforms_without(self, index: int) -> bool:
        if index not in self._spared:
            self._spared[index] = self._without([index])._conforms
        return self._spared[index]

    @cached_property
    def _spared(self) -> dict[int, bool]:
        return {}

    def _without(self, losers: Iterable[int]) -> "Race":
        return replace(self, continuing=self.continuing.difference(losers))

    @cached_property
    def _members(self) -> list[str]:
        return self.named(self.elected.difference(self.reopens) | self.sitting)

    @cached_property
    def _fewest_vacancies(self) -> float:
        hopefuls = self.continuing - self.sitting - self.reopening
        return self.seating.fewest_vacancies(self._members, self.named(hopefuls))

    @property
    def _conforms(self) -> bool:
        allowed = self.seating.seats if self.reopening else self.vacancies
        return self.newcomer_seats >= 0 and self._fewest_vacancies <= allowed


def _passed_over(case: str, **params: object) -> Message:
    return Message("passed-over", case=case, **params)


@dataclass
class Declaration:
    """What a count has to announce about its seats."""

    elected: list[int] = field(default_factory=list)
    passed_over: dict[Message, list[str]] = field(default_factory=dict)  # by the reason
    unlucky: set[str] = field(default_factory=set)  # another draw could have elected them

    def pass_over(self, race: Race, index: int, reason: Message) -> None:
        if index not in race.reopens:
            self.passed_over.setdefault(reason, []).append(race.keys[index])

    def enter(self, outcome: Outcome, race: Race) -> None:
        """`race` is as it ended."""
        seating, passed = race.seating, [key for keys in self.passed_over.values() for key in keys]
        outcome.winners = race.named(index for index in self.elected if index not in race.reopens)
        outcome.details["vacant"] = race.vacancies
        named = {"reopen": seating.reopen, "sitting": race.named(sorted(race.sitting)), "passed_over": passed}
        outcome.details |= {name: value for name, value in named.items() if value}
        if self.unlucky:
            outcome.notes.append(Message("tie", case="seat", options=sorted(self.unlucky)))
        for reason, keys in self.passed_over.items():
            outcome.notes.append(Message(reason.code, **reason.params | {"options": keys, "count": len(keys)}))
        if reopened := race.vacancies - race.unfilled:
            outcome.notes.append(Message("vacant", case="reopened", option=seating.reopen, count=reopened))
        if race.unfilled:
            outcome.notes.append(Message("vacant", case="unfilled", count=race.unfilled))
