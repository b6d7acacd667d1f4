"""Codes to print, and links to download. Each is shown this once."""

from collections.abc import Sequence

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.pages.frame import SignedIn
from accounts.pages.once import once
from accounts.refusals import Invalid
from polls.core.access import managed_poll
from polls.core.languages import speaking
from polls.elections.attachments import codes_download
from polls.elections.roll import handouts
from polls.elections.roll.rules import MAX_NUMBER
from polls.elections.roll.voters import MAX_CODES, Handout
from polls.models import Poll
from polls.web.pages.base import is_loopback

# Each QR code takes milliseconds to draw, and the request must stay short.
MAX_SLIPS = 300


class CodesForm(forms.Form):
    count = forms.IntegerField(
        label=_("How many codes"),
        help_text=_("Print up to 300 at a time, or download up to 20,000 for a mail merge."),
        min_value=1,
        max_value=MAX_CODES,
    )


class RangeForm(forms.Form):
    first = forms.IntegerField(label=_("From voter number"), min_value=1, max_value=MAX_NUMBER)
    last = forms.IntegerField(label=_("To voter number"), min_value=1, max_value=MAX_NUMBER)


@require_POST
@never_cache
def make_codes(request: SignedIn, poll_id: str) -> HttpResponse:
    poll, form, as_file = managed_poll(request.user, poll_id), CodesForm(request.POST), "file" in request.POST
    if not form.is_valid() or (form.cleaned_data["count"] > MAX_SLIPS and not as_file):
        raise Invalid("invalid", gettext("No codes were made. %s") % form["count"].help_text)
    with once(request, back=reverse("roll", args=[poll.pk])):
        made = handouts.make_codes(poll, request.user, form.cleaned_data["count"])
    return codes_download(made) if as_file else code_sheet(request, poll, made)


@require_POST
@never_cache
def make_slips(request: SignedIn, poll_id: str) -> HttpResponse:
    """For voters who are on the roll already: those without a code, or those in a range of numbers."""
    poll, form, as_file = managed_poll(request.user, poll_id), RangeForm(request.POST), "file" in request.POST
    most = MAX_CODES if as_file else MAX_SLIPS
    if form.has_changed() and not form.is_valid():
        raise Invalid("invalid", gettext("Give the numbers of the first and the last voter."))
    with once(request, back=reverse("roll", args=[poll.pk])):
        if form.has_changed():
            made = handouts.replace_slips(poll, request.user, most=most, **form.cleaned_data)
        else:
            made = handouts.make_slips(poll, request.user, most)
    return codes_download(made) if as_file else code_sheet(request, poll, made)


@require_POST
def download_links(request: SignedIn, poll_id: str) -> HttpResponse:
    poll = managed_poll(request.user, poll_id)
    with once(request, back=reverse("roll", args=[poll.pk])):
        made = handouts.download_links(poll, request.user)
    return codes_download(made)


def code_sheet(request: SignedIn, poll: Poll, made: Sequence[Handout]) -> HttpResponse:
    address = settings.RANKWELL_URL + reverse("personal_link")
    context = {"poll": poll, "slips": _slips(poll, made, address), "is_loopback": is_loopback(address)}
    return render(request, "elections/roll/codes.html", context)


def _slips(poll: Poll, made: Sequence[Handout], address: str) -> str:
    context = {"poll": poll, "handouts": made, "address": address}
    with speaking(poll.language):
        return render_to_string("elections/roll/printed_slips.html", context)


urlpatterns = [
    path("polls/<slug:poll_id>/voters/codes/", make_codes, name="make_codes"),
    path("polls/<slug:poll_id>/voters/slips/", make_slips, name="make_slips"),
    path("polls/<slug:poll_id>/voters/links/", download_links, name="download_links"),
]
