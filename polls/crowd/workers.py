"""How a worker enters a job, and proves to have understood it."""

from collections import Counter, defaultdict

from django.db import transaction
from django.db.models import F, Max
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from accounts.credentials import digest, new_credential
from accounts.refusals import Conflict, Forbidden, Invalid, Unidentified
from polls.crowd import statements
from polls.crowd.job import KIND_NAME, job_of, lock_job
from polls.crowd.pay import check_payable
from polls.models import Poll
from polls.models.crowd import Job, Worker
from tallying.engine import Election
from tallying.engine.exclusion import AUTOMATED
from tallying.engine.names import fold
from wording import Message
from workqueue.inserting import insert_rows
from workqueue.pieces import in_batches

CHECK_TRIES = 2
MAX_WORKERS = 100_000
MAX_ID_LENGTH = 200


def require_entry_secret(job: Job, secret: str) -> None:
    if not constant_time_compare(digest(secret), digest(job.entry_secret)):
        raise Forbidden("entry_link", _("This job is open only through its entry link. Use the one from your panel."))


@transaction.atomic
def enrol(poll: Poll, external_id: str) -> tuple[Worker, str, bool]:
    """The worker, their code, and whether they are new. The same id always resumes, with the same code."""
    external_id, job = checked_id(external_id), lock_job(poll)
    code = code_of(job, external_id)
    if worker := statements.worker_named(job, external_id):
        job.workers.filter(pk=worker.pk).exclude(code_digest=digest(code)).update(code_digest=digest(code))
        return worker, code, False
    if poll.has_ended:
        raise Conflict("closed", _("This job has ended, so it takes no more workers. Return it on your panel."))
    check_payable(poll, external_id)
    (number,) = _next_numbers(job, 1)
    return job.workers.create(number=number, external_id=external_id, code_digest=digest(code)), code, True


def code_of(job: Job, external_id: str) -> str:
    """Derived under the server's key, so that it can be given again though only its digest is stored."""
    return salted_hmac("crowd worker", f"{job.entry_secret}\n{external_id}", algorithm="sha256").hexdigest()[:40]


def add_imported(poll: Poll, election: Election) -> bool:
    """Workers from a file are listed, and can be excluded, like those who entered. The caller holds the box's lock.

    Returns whether it brought a new automated judge, whom the count must be told of.
    """
    job, judgments = job_of(poll), Counter[str]()
    for profile in (question.profile for question in election.questions if question.profile.voters is not None):
        for name, count in zip(profile.voters, profile.counts.tolist(), strict=True):  # type: ignore[arg-type]
            judgments[name] += count
    judgments.pop("", None)
    automated = set(AUTOMATED.read(election.questions[0].settings.get(AUTOMATED.name)))
    known = defaultdict(list)  # by how many judgments they gain
    for pk, name, is_automated in job.workers.values_list("pk", "external_id", "automated"):
        if name in judgments:
            if name in automated and not is_automated:
                raise Conflict("name_taken", Message("automated-name-taken", name=name))
            known[judgments.pop(name)].append(pk)
    for gain, ids in known.items():
        for some in in_batches(ids):
            Worker.objects.filter(pk__in=some).update(imported=F("imported") + gain)
    if any(len(name) > MAX_ID_LENGTH for name in judgments):
        raise _invalid_id()
    new = [
        {"job_id": job.pk, "number": number, "external_id": name, "imported": count, "automated": name in automated}
        | {"code_digest": digest(new_credential())}
        for number, (name, count) in zip(_next_numbers(job, len(judgments)), judgments.items(), strict=True)
    ]
    insert_rows(Worker, new)
    return not automated.isdisjoint(judgments)


def worker_with(poll: Poll, code: str | None) -> Worker:
    if code and poll.kind == KIND_NAME and (worker := statements.worker_with_digest(poll.pk, digest(code))):
        worker.job.poll = poll
        return worker
    job_of(poll)
    if not code:
        raise Unidentified("code_needed", _("This job is for its workers. Use the link from your panel."))
    raise Unidentified("wrong_code", _("This code is not valid. Enter again by the link from your panel."))


def author_with(poll: Poll, code: str | None) -> str:
    """How an item names this worker as its author."""
    worker = worker_with(poll, code)
    require_understanding(worker)
    return worker.external_id


def tries_left(worker: Worker) -> int:
    return CHECK_TRIES - worker.failed_checks


def require_understanding(worker: Worker) -> None:
    if worker.job.poll.setup["check"] and not worker.briefed:
        if not tries_left(worker):
            raise Forbidden("check_failed", _("The comprehension check was not passed in two tries."))
        raise Forbidden("check_needed", _("Answer the comprehension check first."))


def take_check(worker: Worker, answer: str) -> None:
    """Updates the worker. Without a check any answer passes; one that is not among the choices costs no try."""
    check = worker.job.poll.setup["check"]
    trying = Worker.objects.filter(pk=worker.pk, briefed=False, failed_checks__lt=CHECK_TRIES)
    if not check or fold(answer) == fold(check["answer"]):
        trying.update(briefed=True)
    elif fold(answer) in map(fold, check["choices"]):
        trying.update(failed_checks=F("failed_checks") + 1)
    else:
        raise Invalid("invalid_answer", _("Choose one of the answers."))
    worker.refresh_from_db(fields=["briefed", "failed_checks"])


def checked_id(given: str) -> str:
    external_id = given.strip()
    if not (0 < len(external_id) <= MAX_ID_LENGTH and external_id.isprintable()):
        raise _invalid_id()
    if "{{" in external_id or "${" in external_id:
        # Otherwise everybody would enter as the same worker.
        raise Invalid("invalid_id", _("The link has a placeholder where the panel should have put your id."))
    return external_id


def _next_numbers(job: Job, count: int) -> range:
    last = job.workers.aggregate(last=Max("number", default=0))["last"]
    if last + count > MAX_WORKERS:
        raise Conflict("too_many_workers", _("A job can have at most %s workers.") % f"{MAX_WORKERS:,}")
    return range(last + 1, last + count + 1)


def _invalid_id() -> Invalid:
    return Invalid("invalid_id", _("A worker’s id is 1 to %d characters on one line.") % MAX_ID_LENGTH)
