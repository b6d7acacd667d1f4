"""A poll, its questions and their options. Its state, deadline and secrecy are its ballot box's."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.crypto import get_random_string
from django.utils.translation import gettext_lazy as _

from accounts.models import Organisation
from tallying.engine.ballot import Shape
from tallying.models import Box, State

DEFAULT_KIND = "ranked"
MAX_SYSTEM_NAME = 200
MAX_TITLE = 300
MAX_LABEL = 500  # of an option, and of its key
MAX_TEXT = 20_000  # of the description of a question or an option
MAX_OWN_WORDS = 2_000  # in a mail
MAX_DISTRICT = 200
MAX_LISTED = 50  # domains, or groups, whose members may vote
MAX_LANGUAGE = 15  # of a code such as zh-hans
MAX_CATEGORY = 500  # of a project, which may have several
MAX_POINTS = 1_000_000
MAX_RATING = 1000  # on either side of zero
MAX_COUNT = 1_000_000_000  # any other whole number that is stored
UNRANKED = {"last": _("Count as last"), "unknown": _("Are not compared")}
ROLES = {"system": _("System"), "user": _("User"), "assistant": _("Assistant"), "tool": _("Tool")}  # in a conversation


def new_id() -> str:
    """More than 100 random bits, without the characters that people confuse."""
    return get_random_string(22, "abcdefghjkmnpqrstuvwxyz23456789")


class Access(models.TextChoices):
    LINK = "link", _("Anyone with the link")
    ROLL = "roll", _("Only the voters on a roll")
    EMAIL = "email", _("Anyone who confirms an e-mail address")
    SIGN_ON = "sign-on", _("Anyone who signs in by single sign-on")
    NUMBER = "number", _("The voters on a roll, by their number and a second fact")


WITH_ROLL = [access for access in Access if access != Access.LINK]


class SecondFact(models.TextChoices):
    POSTCODE = "postcode", _("Postcode")
    BIRTH_DATE = "birth-date", _("Date of birth")
    PIN = "pin", _("PIN")


class Visibility(models.TextChoices):
    LIVE = "live", _("Everyone, as votes come in")
    AFTER_VOTE = "after_vote", _("Voters, once they have voted")
    AFTER_CLOSE = "after_close", _("Everyone, once the poll has closed")
    ORGANISERS = "organisers", _("Organisers only")


class Answer(models.TextChoices):
    RANKING = "ranking", _("Put the options in order")
    APPROVAL = "approval", _("Tick the options that they support")
    POINTS = "points", _("Spread points")
    RATINGS = "ratings", _("Score each option")
    PAIRS = "pairs", _("Results of matches")


class StandingPolls(models.Manager["Poll"]):
    def get_queryset(self) -> models.QuerySet["Poll"]:
        return super().get_queryset().filter(deleted=False)


class Poll(models.Model):
    id = models.CharField(primary_key=True, max_length=22, default=new_id, editable=False)
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="polls")
    box = models.OneToOneField(Box, models.PROTECT, related_name="+")
    title = models.CharField(_("title"), max_length=MAX_TITLE)
    description = models.TextField(_("description"), max_length=10_000, blank=True)
    kind = models.CharField(_("kind"), max_length=20, default=DEFAULT_KIND)
    access = models.CharField(_("who can vote"), max_length=7, choices=Access, default=Access.LINK)
    domains = models.JSONField(_("domains"), default=list, blank=True)  # of voters' addresses; none admits any
    groups = models.JSONField(_("groups"), default=list, blank=True)  # at the sign-on provider; likewise
    second_fact = models.CharField(_("second fact"), max_length=10, choices=SecondFact, blank=True)
    results = models.CharField(_("who sees results"), max_length=11, choices=Visibility, default=Visibility.LIVE)
    allow_changes = models.BooleanField(_("voters can change their vote"), default=True)
    allow_suggestions = models.BooleanField(_("takes suggestions"), default=False)
    language = models.CharField(_("language"), max_length=MAX_LANGUAGE, default="en")  # of its texts, mail and slips
    opens_at = models.DateTimeField(_("opens at"), null=True, blank=True, db_index=True)
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC")
    currency = models.CharField(_("currency"), max_length=3, blank=True)
    quorum = models.PositiveIntegerField(_("least number of ballots"), default=0)
    public_ballots = models.BooleanField(_("publish the rankings after the close"), default=False)
    setup = models.JSONField(default=dict, blank=True)  # what only this poll's kind understands
    invitation_text = models.TextField(_("words in the invitation"), max_length=MAX_OWN_WORDS, blank=True, default="")
    reminder_text = models.TextField(_("words in reminders"), max_length=MAX_OWN_WORDS, blank=True, default="")
    embed_sites = models.JSONField(_("sites that may embed it"), default=list, blank=True)
    simulated = models.BooleanField(_("simulated ballots"), default=False)
    archived = models.BooleanField(_("archived"), default=False)
    deleted = models.BooleanField(default=False, editable=False)  # while its rows go, piece by piece
    created_at = models.DateTimeField(auto_now_add=True)

    objects = StandingPolls()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.title

    @property
    def state(self) -> State:
        return State(self.box.state)

    @property
    def has_roll(self) -> bool:
        return self.access in WITH_ROLL

    @property
    def is_joinable(self) -> bool:
        """Whether voters put themselves on its roll."""
        return self.access in (Access.EMAIL, Access.SIGN_ON)

    @property
    def needs_voters(self) -> bool:
        """Whether nobody can vote until the organisers list them."""
        return self.has_roll and not self.is_joinable

    @property
    def has_ended(self) -> bool:
        """Closed, or past its deadline and about to be."""
        return self.state != State.DRAFT and not self.box.takes_ballots

    @property
    def vote_url(self) -> str:
        return settings.RANKWELL_URL + reverse("vote", args=[self.pk])

    @property
    def results_url(self) -> str:
        return settings.RANKWELL_URL + reverse("results", args=[self.pk])


class Content(models.Model):
    """What a crowd job's prompt or item can be besides text. A conversation's `description` is its transcript."""

    messages = models.JSONField(default=list, blank=True)  # each with a `role` and a `content`
    media = models.ForeignKey("polls.Media", models.RESTRICT, null=True, blank=True, related_name="+")

    class Meta:
        abstract = True


class Question(Content):
    poll = models.ForeignKey(Poll, models.CASCADE, related_name="questions")
    position = models.PositiveIntegerField()
    title = models.CharField(_("title"), max_length=MAX_TITLE, blank=True)
    description = models.TextField(_("description"), max_length=MAX_TEXT, blank=True)
    answer = models.CharField(_("how voters answer"), max_length=8, choices=Answer, default=Answer.RANKING)
    unranked = models.CharField(_("options left unranked"), max_length=7, choices=UNRANKED, default="last")
    allow_ties = models.BooleanField(_("allow ties"), default=True)
    allow_no_opinion = models.BooleanField(_("allow “no opinion”"), default=False)
    allow_abstain = models.BooleanField(_("allow abstaining"), default=True)
    min_ranks = models.PositiveIntegerField(_("least options to rank"), default=1)
    max_ranks = models.PositiveIntegerField(_("most options to rank"), null=True, blank=True)
    points = models.PositiveIntegerField(_("points to spread"), default=100)
    lowest_rating = models.IntegerField(_("lowest rating"), default=1)
    highest_rating = models.IntegerField(_("highest rating"), default=5)
    seats = models.PositiveIntegerField(_("seats"), default=1)
    budget = models.BigIntegerField(null=True, blank=True)  # in minor units
    within_budget = models.BooleanField(_("a voter’s choices must fit the budget"), default=False)
    district = models.CharField(_("district"), max_length=MAX_DISTRICT, blank=True)  # whose voters alone answer
    rulebook = models.CharField(_("rulebook"), max_length=40, blank=True)  # which set the ballot and the method
    methods = models.JSONField(default=list, blank=True)  # the official one first
    official_chosen = models.BooleanField(default=False)  # otherwise it follows the default until the poll opens
    settings = models.JSONField(default=dict, blank=True)  # for the methods
    gold = models.JSONField(default=list, blank=True)  # the known right ranking of a test task
    category = models.CharField(_("category"), max_length=MAX_SYSTEM_NAME, blank=True)  # of a crowd job's prompt

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["poll", "position"], name="one_question_per_position")]

    def __str__(self) -> str:
        return self.title

    @property
    def official(self) -> str:
        return self.methods[0]

    @property
    def shape(self) -> Shape:
        """An approval is a ranking of one tier."""
        return "ranking" if self.answer == Answer.APPROVAL else self.answer  # type: ignore[return-value]


class Picture(models.Model):
    """Re-encoded on upload, and kept in the database so that one backup holds everything."""

    id = models.CharField(primary_key=True, max_length=22, default=new_id, editable=False)
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="pictures")
    created_at = models.DateTimeField(auto_now_add=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.id


class Option(Content):
    """Stored ballots name an option by its `position`. Money is in minor units."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="options")
    position = models.PositiveIntegerField()
    key = models.CharField(_("key"), max_length=MAX_LABEL)
    label = models.CharField(_("label"), max_length=MAX_LABEL)
    description = models.TextField(_("description"), max_length=MAX_TEXT, blank=True)
    image = models.ForeignKey(Picture, models.SET_NULL, null=True, blank=True, related_name="options")
    cost = models.BigIntegerField(null=True, blank=True)
    floor = models.BigIntegerField(null=True, blank=True)
    cap = models.BigIntegerField(null=True, blank=True)
    system = models.CharField(_("system"), max_length=MAX_SYSTEM_NAME, blank=True)  # what made a crowd job's item
    author = models.CharField(_("author"), max_length=MAX_LABEL, blank=True)  # the workers who must not judge it
    catch_up = models.PositiveIntegerField(default=0)  # added in mid-job, it goes first until shown this often
    category = models.CharField(_("category"), max_length=MAX_CATEGORY, blank=True)
    empty = models.BooleanField(default=False)  # an empty answer, whose key is not shown in its place
    added = models.BooleanField(default=False)  # during the vote, so that earlier ballots never saw it
    withdrawn = models.BooleanField(_("withdrawn"), default=False)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["question", "position"], name="one_option_per_position")]

    def __str__(self) -> str:
        return self.label

    @property
    def categories(self) -> list[str]:
        return [name.strip() for name in self.category.split(",") if name.strip()]
