"""Publishing a job's leaderboard, so that neither readers nor workers can tell which system made an item.

It is a copy, because a worker could watch a live one move with their own judgment. It has an address of its own,
because workers know the job's id, and that id leads to the items.
"""

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.refusals import Conflict, Missing
from polls.core.drafting import update_poll
from polls.core.log import log
from polls.crowd.job import estimate_of, job_of, lock_job
from polls.models import Poll, Visibility
from polls.models.crowd import Publication


def publish_leaderboard(poll: Poll, actor: User | None) -> Publication:
    """Publishes the latest leaderboard, in place of an earlier one. The job's other results become the team's alone."""
    job, estimate = job_of(poll), estimate_of(poll)
    if not (estimate.leaderboard and estimate.leaderboard["systems"]):
        raise Conflict(
            "no_leaderboard", _("There is no leaderboard yet. It needs judgments of items that name their system.")
        )
    _hide_results(poll, actor)  # which reads every item, so voters should not wait for it
    with transaction.atomic():
        lock_job(poll)
        _hide_results(poll, actor)
        copy = {"leaderboard": estimate.leaderboards, "published_at": timezone.now()}
        publication, _is_new = Publication.objects.update_or_create(job=job, defaults=copy)
        log(poll, actor, "leaderboard", case="published")
    return publication


def _hide_results(poll: Poll, actor: User | None) -> None:
    poll.refresh_from_db(fields=["results"])
    if poll.results != Visibility.ORGANISERS:
        update_poll(poll, actor, {"results": Visibility.ORGANISERS})


@transaction.atomic
def withdraw_leaderboard(poll: Poll, actor: User | None) -> None:
    """Its address stops working for good."""
    deleted, _by_model = Publication.objects.filter(job=lock_job(poll)).delete()
    if deleted:
        log(poll, actor, "leaderboard", case="withdrawn")


def publication_at(publication_id: str) -> Publication:
    published = Publication.objects.filter(job__poll__deleted=False).select_related("job__poll")
    if publication := published.filter(pk=publication_id).first():
        return publication
    raise Missing("not_found", _("There is no such leaderboard. It may have been withdrawn."))


def address_of(publication: Publication) -> str:
    return settings.RANKWELL_URL + reverse("published_leaderboard", args=[publication.pk])
