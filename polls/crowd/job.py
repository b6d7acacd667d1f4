"""Finding a poll's job, and its latest stored estimate."""

from typing import NamedTuple, Self
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.refusals import Conflict, Missing
from polls.crowd import statements
from polls.crowd.setup import ENTRY_PARAMETER, PROLIFIC
from polls.models import Poll
from polls.models.crowd import Job, Publication
from tallying.box import lock_box
from tallying.engine.document import Json
from tallying.engine.methods.crowd import METHOD
from tallying.engine.names import fold
from tallying.models import Result

KIND_NAME = "crowd"


class Estimate(NamedTuple):
    revision: int = -1
    results: list[Json] = []  # by question; empty before the first count, or if it failed
    shared: Json = {}
    error: str = ""

    @property
    def settled(self) -> bool:
        return bool(self.shared.get("settled"))

    @property
    def workers(self) -> dict[str, Json]:
        return self.shared.get("workers", {})

    @property
    def leaderboard(self) -> Json | None:
        return self.shared.get("leaderboard")

    @property
    def leaderboards(self) -> Json:
        """The first criterion's, with those of all under `criteria` if the job names any."""
        boards = {name: self.under(name).leaderboard for name in self.shared.get("criteria", ())}
        return (self.leaderboard or {}) | ({"criteria": boards} if boards else {})

    @property
    def furthest_behind(self) -> Self:
        return self.under(self.shared.get("progress", {}).get("criterion", ""))

    def under(self, criterion: str) -> Self:
        """As if the job had only this criterion, except that the workers' figures are those of the first."""
        counted = self.shared.get("criteria", {}).get(criterion)
        return self._replace(results=counted["results"], shared=self.shared | counted) if counted else self


def all_jobs() -> QuerySet[Job]:
    """A draft that became another kind of poll has left its row behind."""
    return Job.objects.filter(poll__kind=KIND_NAME)


def job_of(poll: Poll) -> Job:
    job = statements.job_with_id(poll.pk) if poll.kind == KIND_NAME else None
    if job is None:
        raise Missing("not_a_job", _("This poll is not a crowd job."))
    job.poll = poll
    return job


def lock_job(poll: Poll) -> Job:
    """Keeps casts and all other changes out until the caller's transaction ends."""
    lock_box(poll.box)
    return job_of(poll)


def stored_estimates() -> QuerySet[Result]:
    return Result.objects.filter(name=METHOD.name).defer("totals")


def estimate_of(poll: Poll) -> Estimate:
    row = stored_estimates().filter(box_id=poll.box_id).first()
    if row is None:
        return Estimate()
    counted = row.counted["methods"][METHOD.name] if row.counted else {"results": [], "shared": {}}
    if counted["shared"]:
        return Estimate(row.revision, counted["results"], counted["shared"])
    faults = (result["error"] for result in counted["results"] if result and "error" in result)
    return Estimate(row.revision, error=row.error or next(faults, ""))


def criterion_named(poll: Poll, name: str | None) -> str:
    """The first if none is named, and empty if the job has none."""
    criteria = poll.setup["criteria"]
    if not name:
        return criteria[0] if criteria else ""
    if found := next((each for each in criteria if fold(each) == fold(name)), None):
        return found
    raise Missing("unknown_criterion", _("This job has no such criterion."))


def publication_of(poll: Poll) -> Publication | None:
    return Publication.objects.filter(job_id=poll.pk).defer("leaderboard").first()


def counted_estimate(poll: Poll) -> Estimate:
    """For a file, which would be useless without one."""
    estimate = estimate_of(poll)
    if not estimate.results:
        raise Conflict("not_counted", estimate.error or _("There is no estimate yet. Try again in a moment."))
    return estimate


def id_parameter(poll: Poll) -> str:
    return "PROLIFIC_PID" if poll.setup["panel"] == PROLIFIC else poll.setup["id_parameter"]


def entry_url(job: Job) -> str:
    """The panel puts each worker's id at the end. Prolific fills in its own placeholder."""
    address = settings.RANKWELL_URL + reverse("job_entry", args=[job.pk])
    placeholder = "{{%PROLIFIC_PID%}}" if job.poll.setup["panel"] == PROLIFIC else ""
    return f"{address}?{ENTRY_PARAMETER}={job.entry_secret}&{id_parameter(job.poll)}={placeholder}"


def completion_of(job: Job) -> Json:
    setup = job.poll.setup
    code = setup["completion_code"] or job.completion_code
    prolific = f"https://app.prolific.com/submissions/complete?{urlencode({'cc': code})}"
    return {
        "completion_code": code,
        "return_url": setup["return_url"] or (prolific if setup["panel"] == PROLIFIC else None),
    }
