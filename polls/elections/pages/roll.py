"""The roll as its organisers see it: turnout, mail, and each voter."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.models import Role
from accounts.pages.frame import SignedIn, page_of, redirect_saying
from accounts.refusals import Invalid
from polls.core.access import is_on_team, managed_poll
from polls.core.history import is_erased
from polls.core.roll import turnout
from polls.elections.admission.by_email import unconfirmed_addresses
from polls.elections.attachments import roll_download
from polls.elections.mail.progress import mail_progress
from polls.elections.mail.queueing import send_mail
from polls.elections.pages.codes import MAX_SLIPS, RangeForm
from polls.elections.roll import handouts, voters
from polls.elections.roll.rules import require_roll
from polls.models import Poll
from polls.models.roll import Purpose
from polls.web.pages.base import is_loopback


@never_cache
def roll(request: SignedIn, poll_id: str) -> HttpResponse:
    poll = managed_poll(request.user, poll_id, Role.OBSERVER)
    require_roll(poll)
    search, only = request.GET.get("search", ""), request.GET.get("only", "")
    mail = mail_progress(poll)
    context = roll_context(request, poll) | {
        "turnout": turnout(poll),
        "mail": mail,
        "mailings": [(purpose.label, mail[purpose]) for purpose in Purpose if any(mail[purpose].values())],
        "page": page_of(request, voters.find_voters(poll, search, only)),
        "search": search,
        "only": only,
        "is_loopback": is_loopback(poll.vote_url),
        "erased": is_erased(poll),
        "unconfirmed": unconfirmed_addresses(poll),
        "weighted": poll.voters.exclude(weight=1).exists(),
        "has_addresses": poll.voters.exclude(email="").exists(),
        "has_slips": handouts.slip_holders(poll).exists(),
        "without_code": handouts.without_slip(poll).count(),
        "most_slips": MAX_SLIPS,
        "range_form": RangeForm(),
    }
    return render(request, "elections/roll/roll.html", context)


def roll_file(request: SignedIn, poll_id: str) -> HttpResponse:
    poll = managed_poll(request.user, poll_id, Role.OBSERVER)
    require_roll(poll)
    return roll_download(poll)


@require_POST
def mail_voters(request: SignedIn, poll_id: str) -> HttpResponse:
    poll, purpose = managed_poll(request.user, poll_id), request.POST.get("purpose", "")
    if purpose not in Purpose.values:
        raise Invalid("invalid", _("Choose which mail to send."))
    if queued := send_mail(poll, request.user, purpose):
        messages.success(request, ngettext("%d mail is queued.", "%d mails are queued.", queued) % queued)
    elif purpose == Purpose.REMINDER:
        messages.info(request, _("Nobody is due a reminder: each has voted, has mail waiting, or had one this hour."))
    else:
        messages.info(request, _("Everyone who needs that mail has been sent it, or is about to be."))
    return redirect("roll", poll.pk)


@require_POST
def clear_roll(request: SignedIn, poll_id: str) -> HttpResponse:
    voters.clear_roll(managed_poll(request.user, poll_id), request.user)
    return redirect_saying(request, _("The roll is empty."), "roll", poll_id)


def roll_context(request: SignedIn, poll: Poll) -> dict[str, object]:
    may_organise = is_on_team(request.user, poll.pk, Role.ORGANISER)
    may_change = may_organise and not poll.has_ended
    return {"poll": poll, "current_tab": "roll", "may_organise": may_organise, "may_change": may_change}


urlpatterns = [
    path("polls/<slug:poll_id>/voters/", roll, name="roll"),
    path("polls/<slug:poll_id>/voters/file/", roll_file, name="roll_file"),
    path("polls/<slug:poll_id>/voters/mail/", mail_voters, name="mail_voters"),
    path("polls/<slug:poll_id>/voters/clear/", clear_roll, name="clear_roll"),
]
