"""What a kind of poll may decide for itself. Other code asks the kind, and never tests its name."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from django.utils.functional import Promise

from polls.core.layout import Built, lay_out_poll, layouts_of, stored_questions
from polls.models import Access, Answer, Option, Poll, Question, Visibility
from polls.models.imports import Import
from tallying.box import Stored
from tallying.box.packing import ItemFacts, QuestionLayout
from tallying.engine import Election
from tallying.engine import Question as Answered
from tallying.engine.defaults import default_methods
from tallying.engine.document import Json
from tallying.engine.profile import MAX_OPTIONS_ON_ONE_BALLOT
from tallying.engine.registry import get_method, method_names
from wording.messages import Vocabulary


class Cast(NamedTuple):
    stored: Stored
    receipt: str
    tracker: str  # the ballot's key, which the published record lists


class Fit(IntEnum):
    """How well a kind suits a file's ballots."""

    NONE = 0
    POSSIBLE = 1
    GOOD = 2  # it is made for such answers
    BEST = 3  # and it uses what else the file says, such as who gave each


class Start(NamedTuple):
    """An entry under “New poll”."""

    title: str | Promise
    summary: str | Promise
    page: str  # a URL name


class Kind:
    name: str
    title: str | Promise
    summary: str | Promise
    answers: tuple[Answer, ...]  # how its questions may be answered; the default first
    access = Access.LINK  # who can vote by default
    rulebooks: tuple[str, ...] = ()  # those that its questions may name
    results: Visibility | None = None  # who sees results by default, if not as the poll's access implies
    max_questions = 50
    max_options = MAX_OPTIONS_ON_ONE_BALLOT  # in the whole poll
    vocabulary: Vocabulary = "ballots"  # picks among the catalogue's sentences
    aligned = True  # whether every ballot answers every question
    shows_content = False  # conversations, media and empty answers
    standard_labels: tuple[str, ...] = ()  # of options that it adds itself, which the catalogues translate
    distinct_labels = True  # whether two options that read the same are a mistake
    needed_methods: tuple[str, ...] = ()  # counted even where a question names its own
    # URL names of the kind's own pages, where the common ones do not serve: "create", "edit", "manage", "vote".
    pages: Mapping[str, str] = {}
    # Replaces the common way to cast, whatever the poll's state: (poll, the voter's code, the request's body).
    take_ballot: Callable[[Poll, str | None, Mapping[str, Any]], Cast] | None = None
    # Replaces the common way to import and to notice a repeat: (poll, the import, the file as read).
    # Returns how many ballots it added.
    take_import: Callable[[Poll, Import, Election], int] | None = None
    # Replaces the common way to find which questions a file answers: (the poll's questions, the file as read).
    # Returns the file's ballots by position, or None to leave it to the common way.
    sort_file: Callable[[Sequence[tuple[Question, list[Option]]], Election], Mapping[int, Answered] | None] | None = (
        None
    )
    takes_additions = False  # whether options can be added once it has opened
    takes_automated = False  # whether a file can be imported as an automated judge's
    # Where suggestions have authors: their name, from (poll, their code). It may refuse.
    suggester: Callable[[Poll, str | None], str] | None = None

    def starts(self) -> list[Start]:
        return [Start(self.title, self.summary, self.pages["create"])] if "create" in self.pages else []

    def complete_question(self, description: Mapping[str, Any]) -> Mapping[str, Any]:
        """Fills in what this kind takes for granted, in the API's JSON for a question."""
        return description

    def complete_poll(self, poll: Poll) -> None:
        """Fills in and checks `poll.setup` and whatever else this kind restricts, before the poll is saved."""
        poll.setup = {}

    def check_question(self, poll: Poll, question: Question, options: Sequence[Option]) -> None:
        """Raises a Refusal if this kind cannot run the question."""

    def default_methods(self, question: Question, options: Sequence[Option], settings: Json) -> list[str]:
        return default_methods(question.answer, settings, len(options), identified=question.poll.access != Access.LINK)

    def may_decide(self, method: str, options: Sequence[Option]) -> bool:
        """Whether a method that was only listed becomes official, where the question names none."""
        return method in method_names() and get_method(method).picks != "nothing"

    def always_counted(self, question: Question) -> tuple[str, ...]:
        return self.needed_methods

    def complete_methods(self, question: Question, options: Sequence[Option]) -> None:
        """Checks the methods that were chosen, and may add methods and settings that go with them."""

    def count_settings(self, poll: Poll) -> Json:
        """Settings for the methods, beyond those of the questions."""
        return {}

    def count_facts(self, question: Question, options: Sequence[Option]) -> ItemFacts:
        """What the count should know of the options, beyond their keys and labels."""
        return {}

    def layouts_of(self, poll: Poll, questions: Sequence[Built] | None = None) -> list[QuestionLayout]:
        """Of its stored questions, or of these. It reads every option, so a large poll's are made before the lock."""
        return layouts_of(poll, stored_questions(poll) if questions is None else questions, self.count_facts)

    def lay_out(self, poll: Poll, layouts: Sequence[QuestionLayout] = ()) -> None:
        """Any `layouts` must be those of its questions as they now are."""
        lay_out_poll(poll, layouts or self.layouts_of(poll), aligned=self.aligned, settings=self.count_settings(poll))

    def complete_added(self, poll: Poll, options: Sequence[Option]) -> None:
        """Fills in what this kind keeps of options that are about to be added. It runs before the lock."""

    def on_added(self, poll: Poll, options: Sequence[Option]) -> None:
        """Runs in the transaction that adds them, and may refuse."""

    def on_open(self, poll: Poll) -> None:
        """Runs in the transaction that opens the poll, and may refuse."""

    def questions_to_grow(self, poll: Poll) -> list[Question]:
        """Those that a lone option can join, if the kind `takes_additions`. It may refuse."""
        return list(poll.questions.all())

    def awaits_ballots(self, poll: Poll) -> bool:
        """Whether ballots were asked for that may yet come. The poll then ends, but does not close, until they have."""
        return False

    def suits(self, election: Election) -> Fit:
        shapes = {Question(answer=answer).shape for answer in self.answers}
        answerable = all(question.profile.shape in shapes for question in election.questions)
        lined_up = election.aligned or not self.aligned or len(election.questions) == 1
        return Fit.POSSIBLE if answerable and lined_up else Fit.NONE

    def from_file(self, election: Election, fields: Json) -> Json:
        """Amends what an empty draft takes from a file: `questions` as the API gives them, `currency` and `setup`."""
        return fields

    def on_import(self, poll: Poll, election: Election) -> None:
        """Runs in the short transaction that makes a file's ballots count, and may refuse."""

    def aliases(self, poll: Poll) -> Mapping[str, str]:
        """By name, for voters who must stay distinct after an erasure."""
        return {}

    def erase(self, poll: Poll) -> None:
        """Removes the personal data that only this kind keeps, as part of a chore."""

    def present(self, poll: Poll, document: Json, *, for_team: bool) -> Json:
        """The result document as this reader may see it."""
        return document

    def reword(self, poll: Poll, number: int, question: Json, *, for_team: bool) -> Json:
        """An entry of the document that `present` gave, numbered from 1, with the title and labels for a page."""
        return question

    def panel_context(self, poll: Poll, document: Json | None) -> Json:
        """Extra context for this kind's panels."""
        return {}
