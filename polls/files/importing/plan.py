"""What importing a file would do to a poll. It is worked out before any write, so the last transaction is short."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import dataclass, field

from accounts.models import User
from accounts.refusals import Invalid
from polls.core.drafting import update_poll
from polls.core.kind import Kind
from polls.core.kinds import kind_for_file, kind_of
from polls.core.layout import Built, can_count, stored_questions
from polls.core.questions import build_questions
from polls.core.staging import Staged, staging
from polls.core.suitability import counts_answers
from polls.files.importing.adoption import adopted_fields, answer_for
from polls.files.importing.matching import Matcher
from polls.models import Poll
from polls.models.imports import Import
from tallying.box.batching import Answers
from tallying.engine import Election, Profile
from tallying.engine.document import Json
from tallying.engine.exclusion import as_automated
from tallying.engine.registry import Method, all_methods
from tallying.formats import MAX_BALLOTS
from wording import Message


@dataclass
class Plan:
    kind: Kind
    election: Election  # as it was read
    parts: Sequence[Answers] = ()  # over the poll's options
    notes: Sequence[Message] = ()
    fields: Json = field(default_factory=dict)  # what an empty draft adopts
    questions: Sequence[Built] = ()  # likewise
    methods: Sequence[str] = ()  # those that could count the adopted questions
    deciding: Sequence[str] = ()  # those of them that could be official

    @property
    def rows(self) -> int:
        return sum(len(_first(answers)) for answers in self.parts)

    @property
    def ballots(self) -> int:
        return sum(_first(answers).ballots for answers in self.parts)

    def added_to(self, preview: Json) -> Json:
        return preview | {
            "kind": self.kind.name,
            "adopts": bool(self.fields),
            "notes": [note.message for note in self.notes],
            "messages": preview["messages"] | {"notes": [note.to_json() for note in self.notes]},
            "methods": list(self.methods),
            "deciding": list(self.deciding),
            "official": self.questions[0][0].official if self.questions else None,
        }

    def staging(self, poll: Poll) -> AbstractContextManager[Staged | None]:
        """For `adopt`."""
        if not self.questions:
            return nullcontext()
        draft = self.questions[0][0].poll
        draft.title = poll.title  # which a file that becomes a poll of its own did not have yet
        return staging(draft, self.questions)

    def adopt(self, poll: Poll, actor: User | None, staged: Staged | None) -> None:
        """In the transaction that makes the ballots count, so that a failed import leaves the draft empty."""
        if self.fields:
            update_poll(poll, actor, self.fields)
        if staged:
            staged.give_to(poll)


def plan_import(poll: Poll, election: Election, import_: Import) -> Plan:
    """`poll` may be unsaved. Raises a Refusal if the file does not fit."""
    if import_.automated:
        election = as_automated(election, import_.automated)
    questions = stored_questions(poll)
    plan = _match(kind_of(poll), questions, election) if questions else _adopt(poll, election, import_)
    if import_.automated and not plan.kind.takes_automated:
        raise Invalid("not_a_job", Message("automated-elsewhere"))
    if import_.automated:
        plan.notes = [Message("automated-import", name=import_.automated), *plan.notes]
    if poll.box.ballots + plan.ballots > MAX_BALLOTS:
        raise Invalid("too_many_ballots", Message("poll-too-full", limit=MAX_BALLOTS))
    return plan


def _match(kind: Kind, questions: Sequence[Built], election: Election) -> Plan:
    if kind.take_import:
        return Plan(kind, election)
    matcher = Matcher(questions, aligned=kind.aligned)
    by_position = kind.sort_file(questions, election) if kind.sort_file else None
    profiles = matcher.match(election) if by_position is None else matcher.fit_all(by_position)
    return Plan(kind, election, _parts(kind, profiles), matcher.notes)


def _adopt(poll: Poll, election: Election, import_: Import) -> Plan:
    if (kind := kind_for_file(poll, election)) is None:
        raise Invalid(
            "unsuitable_file", Message("unsuitable-file", case="several" if len(election.questions) > 1 else "one")
        )
    fields = adopted_fields(poll, kind, election, import_.name, import_.wishes)
    descriptions = fields.pop("questions")
    if kind.take_import:
        return Plan(kind, election, fields=fields)
    draft = copy(poll)
    draft.kind, draft.currency, draft.setup = kind.name, fields["currency"], dict(fields["setup"])
    draft.results = fields["results"]
    kind.complete_poll(draft)
    questions = build_questions(draft, descriptions)
    profiles = {position: question.profile for position, question in enumerate(election.questions)}
    methods = [method.name for method in all_methods() if kind.aligned and _can_count(method, draft, questions)]
    deciding = [
        name
        for name in methods
        if all(counts_answers(name, answer_for(each, kind, name), None) for each in election.questions)
    ]
    return Plan(kind, election, _parts(kind, profiles), (), fields, questions, methods, deciding)


def _parts(kind: Kind, profiles: dict[int, Profile]) -> list[Answers]:
    return [profiles] if kind.aligned else [{position: profile} for position, profile in profiles.items()]


def _can_count(method: Method, draft: Poll, questions: Sequence[Built]) -> bool:
    return method.picks != "nothing" and all(can_count(method, draft, *built) for built in questions)


def _first(answers: Answers) -> Profile:
    return next(iter(answers.values()))
