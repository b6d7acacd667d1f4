"""What the rest of the product asks of a crowd job."""

from collections.abc import Sequence

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.refusals import Conflict, Invalid
from polls.core.kind import Fit, Kind
from polls.crowd.assignments import tasks_out
from polls.crowd.battle_file import sort_battles
from polls.crowd.catalogue import Catalogue
from polls.crowd.content.conversations import transcript
from polls.crowd.display import visible_text
from polls.crowd.gold import check_gold_blends_in
from polls.crowd.growth import set_catching_up, take_in
from polls.crowd.job import KIND_NAME, job_of, publication_of
from polls.crowd.judgments import take_judgment
from polls.crowd.media.storage import stop_waiting
from polls.crowd.privacy import aliases_of_workers, erase_workers, public_document
from polls.crowd.proposals import stock_job
from polls.crowd.result_words import as_workers_read
from polls.crowd.setup import MARKDOWN, checked_setup
from polls.crowd.statements import real_questions
from polls.crowd.workers import add_imported, author_with
from polls.models import Access, Answer, Option, Poll, Question, Visibility
from polls.models.crowd import Job, Worker
from polls.models.poll import MAX_TEXT
from tallying.box.packing import ItemFacts, QuestionLayout
from tallying.engine import Election
from tallying.engine.defaults import LEADERBOARD
from tallying.engine.document import Json
from tallying.engine.leaderboard.battles import MAX_SYSTEMS
from tallying.engine.methods.crowd import METHOD
from tallying.engine.names import prompt_key, tidy
from tallying.models import State
from workqueue.chores import later


class Crowd(Kind):
    name = KIND_NAME
    title = _("Crowd job")
    summary = _("Workers rank a few items at a time, until the order is known despite the careless ones.")
    answers = (Answer.RANKING,)
    results = Visibility.ORGANISERS
    max_questions = 20_000
    max_options = 50_000
    vocabulary = "judgments"
    aligned = False
    shows_content = True
    distinct_labels = False  # two sources may well give the same answer
    needed_methods = (METHOD.name,)
    pages = {"create": "new_job", "edit": "edit_job", "manage": "job", "vote": "job_entry"}
    take_ballot = staticmethod(take_judgment)
    aliases = staticmethod(aliases_of_workers)
    erase = staticmethod(erase_workers)
    sort_file = staticmethod(sort_battles)
    takes_additions = True
    takes_automated = True
    suggester = staticmethod(author_with)

    def complete_poll(self, poll: Poll) -> None:
        if poll.box.secret or poll.access != Access.LINK:
            message = gettext("A crowd job weighs each worker’s answers, so it cannot be secret or have a roll.")
            raise Invalid("invalid", message)
        if poll.results == Visibility.AFTER_VOTE:
            raise Invalid("invalid", gettext("A crowd job’s results are for organisers, live, or after the close."))
        if poll.results != Visibility.ORGANISERS and publication_of(poll):
            message = gettext("Withdraw the leaderboard first: beside it, the items’ results could show their systems.")
            raise Invalid("leaderboard_published", message)
        poll.setup = checked_setup(poll, poll.setup)

    def check_question(self, poll: Poll, question: Question, options: Sequence[Option]) -> None:
        if misplaced := question.settings.keys() & {setting.name for setting in METHOD.settings}:
            message = gettext("“%s” is set for the whole job, not for a question.")
            raise Invalid("invalid_question", message % min(misplaced))
        if question.min_ranks > 1 or question.max_ranks or question.unranked != "last":
            message = gettext("Workers rank all the items of a task. Set how many with items_per_task in the setup.")
            raise Invalid("invalid_question", message)
        _complete_content(question, options)
        if question.gold:
            _check_gold(question, options)

    def default_methods(self, question: Question, options: Sequence[Option], settings: Json) -> list[str]:
        return [METHOD.name]

    def count_settings(self, poll: Poll) -> Json:
        in_groups = poll.questions.filter(gold=[]).count() > 1
        workers = Worker.objects.filter(job_id=poll.pk).values_list("external_id", flat=True)
        return {
            "aim": poll.setup["aim"] or ("best" if in_groups else "order"),
            "top_k": poll.setup["top_k"],
            "target": poll.setup["target"],
            "excluded": list(workers.filter(excluded=True)),
            "automated": list(workers.filter(automated=True)),
        }

    def count_facts(self, question: Question, options: Sequence[Option]) -> ItemFacts:
        standing = [option for option in options if not option.withdrawn]
        return {
            "systems": {option.key: option.system for option in standing if option.system},
            "characters": {option.key: len(visible_text(option)) for option in standing},
            "prompt": prompt_key(question.description),
            "category": question.category,
            "criteria": question.poll.setup["criteria"],
        }

    def complete_added(self, poll: Poll, options: Sequence[Option]) -> None:
        set_catching_up(poll, options)

    def on_added(self, poll: Poll, options: Sequence[Option]) -> None:
        take_in(poll, options)

    def lay_out(self, poll: Poll, layouts: Sequence[QuestionLayout] = ()) -> None:
        super().lay_out(poll, layouts)
        job, _is_new = Job.objects.get_or_create(poll=poll)
        stop_waiting(poll)
        job.proposals.all().delete()  # they may show an item that has been withdrawn
        catalogue = Catalogue(poll.box_id, poll.setup["items_per_task"])
        if catalogue.system_count > MAX_SYSTEMS:
            raise Invalid("too_many_systems", gettext("A job can have at most %s systems.") % f"{MAX_SYSTEMS:,}")
        if poll.state == State.DRAFT:
            check_gold_blends_in(poll, catalogue)

    def on_open(self, poll: Poll) -> None:
        catalogue = Catalogue(poll.box_id, poll.setup["items_per_task"])
        if catalogue.aim == LEADERBOARD and not catalogue.has_leaderboard and not poll.box.ballots:
            message = gettext("The aim is a leaderboard, so the items must name at least two systems.")
            raise Invalid("no_systems", message)
        Job.objects.filter(pk=poll.pk).update(settling=False)
        later(stock_job, poll_id=poll.pk)

    def questions_to_grow(self, poll: Poll) -> list[Question]:
        """With a choice of groups, a worker could tell that a task is gold by what it does not offer."""
        real = real_questions(poll, 2)
        if len(real) > 1:
            message = gettext("Suggestions need a job with one pool of items. Add to this job’s groups with a file.")
            raise Conflict("several_groups", message)
        return real

    def awaits_ballots(self, poll: Poll) -> bool:
        return tasks_out(job_of(poll)).exists()

    def suits(self, election: Election) -> Fit:
        profiles = [question.profile for question in election.questions]
        if any(profile.shape not in ("ranking", "pairs") for profile in profiles):
            return Fit.NONE
        judged = [profile for profile in profiles if len(profile)] or profiles
        by_workers = all(profile.voters is not None and profile.subset.all() for profile in judged)
        return Fit.BEST if by_workers or election.questions[0].settings.get("aim") == LEADERBOARD else Fit.POSSIBLE

    def from_file(self, election: Election, fields: Json) -> Json:
        """An export of a job has its gold tasks, prompts and systems, and says what the job was to find."""
        questions = [
            described
            | {"gold": list(read.gold), "description": read.description, "category": read.category}
            | {"options": [option | {"system": read.systems.get(option["key"])} for option in described["options"]]}
            for described, read in zip(fields["questions"], election.questions, strict=True)
        ]
        stated = election.questions[0].settings
        aims = {name: stated[name] for name in ("aim", "top_k", "target") if name in stated}
        return fields | {"questions": questions, "setup": fields["setup"] | aims}

    def on_import(self, poll: Poll, election: Election) -> None:
        if add_imported(poll, election):
            self.lay_out(poll)

    def present(self, poll: Poll, document: Json, *, for_team: bool) -> Json:
        return document if for_team else public_document(poll, document)

    def reword(self, poll: Poll, number: int, question: Json, *, for_team: bool) -> Json:
        if poll.setup["text_format"] != MARKDOWN:
            return question
        return question | as_workers_read(poll.pk, poll.box.lot, poll.box.rebuilt_at, number, for_team=for_team)


def _complete_content(question: Question, options: Sequence[Option]) -> None:
    rows: list[Question | Option] = [question, *options]
    for row in rows:
        if row.messages:
            row.description = transcript(row.messages)
        if len(row.description) > MAX_TEXT:
            raise Invalid("invalid", gettext("A conversation can have at most %s characters.") % f"{MAX_TEXT:,}")
    if any(option.empty and (option.description or option.image_id or option.media_id) for option in options):
        raise Invalid("invalid_option", gettext("An empty item can have no description, messages, image or media."))


def _check_gold(question: Question, options: Sequence[Option]) -> None:
    question.gold = [[tidy(key) for key in tier] for tier in question.gold if tier]
    named = [key for tier in question.gold for key in tier]
    if len(set(named)) < len(named) or not set(named) <= {option.key for option in options}:
        raise Invalid("invalid_gold", gettext("The right ranking must name this question’s options, each once."))
    if not named or len(question.gold[0]) == len(options):
        raise Invalid("invalid_gold", gettext("The right ranking must put some item above another."))


KIND = Crowd()
