"""Fits a file's questions, options and ballots to those that a poll already has, or says why they do not fit."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from accounts.refusals import Invalid
from polls.core.layout import Built
from polls.core.suitability import counts_ties
from polls.files.importing.adoption import points_spent
from polls.models import Answer, Option, Question
from tallying import engine
from tallying.engine import Election, Profile
from tallying.engine.document import Json
from tallying.engine.names import fold
from tallying.engine.profile import MAX_OPTIONS_ON_ONE_BALLOT
from tallying.formats.pile import has_ties
from wording import Message


class Matcher:
    """`notes` gathers what the organiser should know of the fit."""

    def __init__(self, questions: Sequence[Built], *, aligned: bool) -> None:
        self.questions, self.aligned = questions, aligned
        self.notes: list[Message] = []
        self.titled: dict[str, list[int]] = defaultdict(list)
        for position, (question, _options) in enumerate(questions):
            self.titled[fold(question.title)].append(position)

    def match(self, election: Election) -> dict[int, Profile]:
        """The file's ballots over the poll's options, by the position of their question."""
        if len(election.questions) > len(self.questions) or (
            self.aligned and not election.aligned and len(election.questions) > 1
        ):
            raise Invalid("questions_differ", Message("questions-do-not-fit", questions=len(election.questions)))
        profiles: dict[int, Profile] = {}
        for number, given in enumerate(election.questions):
            position = self._position(given, number if len(election.questions) == len(self.questions) else None)
            if position in profiles:
                raise _no_place_for(given)
            profiles[position] = self._fit(given, *self.questions[position])
        self._check_districts(profiles)
        return self._with_blanks(profiles) if self.aligned else profiles

    def fit_all(self, by_position: Mapping[int, engine.Question]) -> dict[int, Profile]:
        """The same, where it is known already which questions they answer."""
        return {position: self._fit(given, *self.questions[position]) for position, given in by_position.items()}

    def _position(self, given: engine.Question, same_place: int | None) -> int:
        """By title, else by options, else by order."""
        if len(found := self.titled.get(fold(given.title), [])) == 1:
            return found[0]
        fitting = [at for at, (_question, options) in enumerate(self.questions) if None not in _keys(given, options)]
        if len(fitting) == 1:
            return fitting[0]
        if same_place is not None and (len(self.questions) == 1 or not fitting):
            return same_place
        if same_place in fitting and not fold(self.questions[same_place][0].title):
            return same_place
        raise _no_place_for(given)

    def _fit(self, given: engine.Question, question: Question, options: Sequence[Option]) -> Profile:
        profile, keys = given.profile, _keys(given, options)
        self._check_shape(profile, question, len(options))
        if strangers := [name for name, key in zip(profile.options, keys, strict=True) if key is None]:
            known = [option.label for option in options]
            raise Invalid("options_differ", Message("unknown-options", strangers=strangers, known=known))
        if len(present := set(keys)) < len(keys):
            raise Invalid("options_differ", Message("two-names-for-option"))
        if absent := [option.label for option in options if option.key not in present and not option.withdrawn]:
            self._note(Message("options-not-mentioned", names=absent))
        self._compare_settings(given, question)
        if question.answer == Answer.RANKING and not counts_ties(question) and has_ties(profile):
            self._note(Message("ties-cut-short"))
        profile = replace(profile, options=tuple(filter(None, keys))).select([option.key for option in options])
        for rows, fault in _faults(profile, question):
            _refuse_any(profile, rows, fault)
        if question.within_budget:
            _refuse_any(profile, _costs(profile, options) > (question.budget or 0), {"case": "over-budget"})
        return profile

    def _check_districts(self, profiles: dict[int, Profile]) -> None:
        answered: dict[str, NDArray[np.bool_]] = {}
        for position, profile in profiles.items():
            if district := fold(self.questions[position][0].district):
                answered[district] = (profile.ranked_lengths > 0) | answered.get(district, False)
        if answered:
            _refuse_any(profile, np.sum(list(answered.values()), axis=0) > 1, {"case": "districts"})

    def _check_shape(self, profile: Profile, question: Question, options: int) -> None:
        shapes = {profile.shape, question.shape}
        judged_in_pairs = (profile.shape, question.shape) == ("pairs", "ranking") and not self.aligned
        scored = (profile.shape, question.shape) == ("points", "ratings")
        if len(shapes) > 1 and not (judged_in_pairs or scored):
            given, asked = (Message("answer-shape", case=shape) for shape in (profile.shape, question.shape))
            raise Invalid("answers_differ", Message("other-answers", given=given, asked=asked))
        if options > MAX_OPTIONS_ON_ONE_BALLOT and not profile.subset.all():
            raise Invalid("answers_differ", Message("shown-needed"))

    def _compare_settings(self, given: engine.Question, question: Question) -> None:
        if given.profile.shape in ("ranking", "points") and given.profile.unranked != question.unranked:
            if question.unranked == "last":
                raise Invalid("unranked_differs", Message("unranked-differs"))
            self._note(Message("unranked-kept"))
        if given.settings.get("seats", question.seats) != question.seats:
            self._note(Message("seats-kept", seats=question.seats))
        if "budget" in given.settings:
            self._note(Message("budget-kept"))

    def _with_blanks(self, profiles: dict[int, Profile]) -> dict[int, Profile]:
        """Every ballot answers every question."""
        first = next(iter(profiles.values()))
        for position, (question, options) in enumerate(self.questions):
            if position not in profiles:
                self._note(Message("question-left-blank", question=position + 1))
                keys, nothing = [option.key for option in options], np.zeros(0, np.int16)
                blank = Profile.from_entries(keys, np.zeros(len(first)), nothing, nothing, shape=question.shape)
                profiles[position] = replace(blank, counts=first.counts, weights=first.weights, voters=first.voters)
        return dict(sorted(profiles.items()))

    def _note(self, note: Message) -> None:
        if note not in self.notes and len(self.notes) < 20:
            self.notes.append(note)


def _keys(given: engine.Question, options: Sequence[Option]) -> list[str | None]:
    """The poll's key for each of the file's options. A label serves only where no other option has it."""
    by_label: dict[str, str | None] = {}
    for option in options:
        by_label[fold(option.label)] = None if fold(option.label) in by_label else option.key
    by_key = {fold(option.key): option.key for option in options}
    return [
        by_label.get(fold(given.labels.get(key, ""))) or by_key.get(fold(key)) or by_label.get(fold(key))
        for key in given.profile.options
    ]


def _refuse_any(profile: Profile, rows: NDArray[np.bool_], fault: Json) -> None:
    if rows.any():
        ballot = int(profile.counts[: rows.argmax()].sum()) + 1
        raise Invalid("invalid_ballot", Message("broken-rule", ballot=ballot, **fault))


def _costs(profile: Profile, options: Sequence[Option]) -> NDArray[np.float64]:
    """By row, of the projects that it chooses."""
    costs = np.array([0 if option.withdrawn else option.cost or 0 for option in options], np.float64)
    chosen = profile.tiers >= 0 if profile.values is None else profile.values > 0
    rows = np.repeat(np.arange(len(profile)), profile.lengths)
    return np.bincount(rows, costs[profile.items] * chosen, len(profile)).astype(np.float64)


def _faults(profile: Profile, question: Question) -> Iterator[tuple[NDArray[np.bool_], Json]]:
    """For each rule, the rows that break it. A blank ballot breaks none."""
    ranked, row = profile.ranked_lengths, np.repeat(np.arange(len(profile), dtype=np.int32), profile.lengths)
    tiers = np.zeros(len(profile), np.int16)
    tiers[ranked > 0] = profile.tiers[(profile.starts[:-1] + ranked - 1)[ranked > 0]] + 1
    if question.answer == Answer.APPROVAL:
        yield tiers > 1, {"case": "ranks"}
    # Paper ballots do have ties. A rule that stops at one says in its result how many ballots that cut short.
    if question.answer == Answer.RANKING and not question.allow_ties and counts_ties(question):
        yield tiers < ranked, {"case": "tie"}
    if question.answer == Answer.POINTS:
        yield points_spent(profile) > question.points, {"case": "points", "most": question.points}
        ranked = np.bincount(row[np.greater(profile.values, 0)], minlength=len(profile))  # type: ignore[arg-type]
    if question.answer == Answer.RATINGS and profile.values is not None:
        scale = {"low": question.lowest_rating, "high": question.highest_rating}
        outside = (profile.values < scale["low"]) | (profile.values > scale["high"])
        yield np.bincount(row[outside], minlength=len(profile)) > 0, {"case": "rating", **scale}
    yield (ranked > 0) & (ranked < question.min_ranks), {"case": "few", "least": question.min_ranks}
    if question.max_ranks:
        yield ranked > question.max_ranks, {"case": "many", "most": question.max_ranks}


def _no_place_for(given: engine.Question) -> Invalid:
    return Invalid("questions_differ", Message("unclear-question", title=given.title[:80]))
