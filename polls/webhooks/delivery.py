"""Puts webhooks through the outbox. Each has a thread, so that a slow receiver holds up neither mail nor another."""

import json
import logging
import random
import threading
from datetime import timedelta

from django.db import DatabaseError, connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from polls.core.access import why_hidden
from polls.core.history import timestamp
from polls.core.results import results_of
from polls.models import Poll
from polls.models.roll import Status
from polls.models.webhook import Delivery, Topic
from sealing import WrongKeyError, server_key
from tallying.engine.document import Json
from tallying.models import State
from tallying.recount.stale import stale_results
from workqueue.leases import unleased
from workqueue.outbox import TURN, Posting
from workqueue.posting import NotPostedError, Post

MOST_AT_ONCE = 8
LOG_KEPT = timedelta(days=30)

logger = logging.getLogger(__name__)
_couriers: dict[int, threading.Thread] = {}


def start_deliveries() -> None:
    """Returns at once."""
    for webhook_id in [each for each, courier in _couriers.items() if not courier.is_alive()]:
        del _couriers[webhook_id]
    idle = list(
        due_deliveries().exclude(webhook__in=list(_couriers)).order_by().values_list("webhook", flat=True).distinct()
    )
    for webhook_id in random.sample(idle, min(len(idle), MOST_AT_ONCE - len(_couriers))):
        # An idle worker leaves only once such a thread has ended.
        _couriers[webhook_id] = threading.Thread(target=_deliver_apart, args=[webhook_id], daemon=False)
        _couriers[webhook_id].start()


def deliver(webhook_id: int) -> None:
    """Oldest first. A failure ends the turn, so that a dead receiver makes room for others."""
    for delivery in due_deliveries().filter(webhook=webhook_id).select_related("webhook").order_by("pk")[:TURN]:
        posting = Posting(delivery, _write)
        posting.make(status=Status.WAITING)
        if posting.ends_turn:
            return


def old_deliveries() -> QuerySet[Delivery]:
    return Delivery.objects.filter(created_at__lt=timezone.now() - LOG_KEPT).exclude(status=Status.WAITING)


def forget_old_deliveries() -> None:
    old_deliveries().delete()


def _deliver_apart(webhook_id: int) -> None:
    try:
        deliver(webhook_id)
    except DatabaseError as error:
        logger.error("The deliveries of webhook %s were interrupted: %s", webhook_id, error)
    finally:
        connection.close()


def due_deliveries() -> QuerySet[Delivery]:
    being_counted = Exists(stale_results().filter(box=OuterRef("poll__box")))
    return Delivery.objects.filter(unleased(), ~Q(event=Topic.FINAL) | ~being_counted, status=Status.WAITING)


def _write(delivery: Delivery) -> Post | None:
    data = delivery.facts
    if delivery.event == Topic.FINAL:
        poll = Poll.objects.select_related("box").filter(pk=data["poll"]["id"]).first()
        if poll is None or poll.state != State.CLOSED:
            return None
        data = data | {"result": _public_result(poll)}
    try:
        secret = server_key().open_text(delivery.webhook.sealed_secret)
    except WrongKeyError:
        raise NotPostedError("wrong-key") from None
    body = {"type": delivery.event, "timestamp": timestamp(delivery.created_at), "data": data}
    return Post(delivery.webhook.url, secret, str(delivery.message_id), json.dumps(body).encode())


def _public_result(poll: Poll) -> Json | None:
    """The winners, if anyone with the link may see them at this moment."""
    if poll.box.sealed:
        return None
    is_hidden = bool(why_hidden(poll, on_team=False))
    document = results_of(poll, on_team=is_hidden)
    if not document["final"]:
        raise NotPostedError("not-final")
    if is_hidden:
        return None
    questions = [
        {"title": each["title"], "official": each["official"], "winners": each["results"][each["official"]]["winners"]}
        for each in document["questions"]
    ]
    return {"ballots": document["ballots"], "quorum": document.get("quorum"), "questions": questions}
