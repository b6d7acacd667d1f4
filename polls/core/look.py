"""An organisation's name, logo and colour, as voters see them on pages and in mail."""

import re
from dataclasses import dataclass
from email.mime.image import MIMEImage
from functools import cached_property

from django.conf import settings
from django.core.files import File
from django.core.mail import EmailMessage
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.audit import log_action
from accounts.models import Organisation, User
from accounts.organisations import lock_as_owner
from accounts.refusals import Invalid
from polls.core.palette import light_palette
from polls.core.pictures import convert_picture
from polls.models.look import Look
from polls.models.poll import new_id
from tallying.box.rows import run
from workqueue.smtp import letter

LOGO_SIZE = (480, 160)  # small, as every mail carries it
LOGO_IN_MAIL = "logo@rankwell"
COLOUR = re.compile(r"#?([0-9a-f]{3}|[0-9a-f]{6})")
# By hand, as every voter's page asks.
_BRAND = """
    SELECT name, colour, logo_key FROM accounts_organisation
    LEFT JOIN polls_look ON organisation_id = id WHERE id = %s
"""


@dataclass(frozen=True)
class Brand:
    name: str
    colour: str
    logo_key: str

    @property
    def logo_path(self) -> str:
        return self.logo_key and reverse("logo", args=[self.logo_key])

    @property
    def logo_url(self) -> str | None:
        return settings.RANKWELL_URL + self.logo_path if self.logo_key else None

    @property
    def stylesheet(self) -> str:
        return self.colour and reverse("colour", args=[self.colour.removeprefix("#")])

    def letter(self, address: str, subject: str, body: str) -> EmailMessage:
        """Plain text, and with a logo or colour also the same words as HTML, which loads nothing from anywhere."""
        message = letter(address, subject, f"{body.rstrip()}\n\n-- \n{self.name}\n" if self.name else body)
        if self.colour or self.logo_key:
            # Django marks whatever a template renders as safe HTML, even plain text. Stripping drops that mark.
            context = {"brand": self, "subject": subject.strip(), "body": body.strip(), "palette": self._palette}
            context["logo"] = self._logo and f"cid:{LOGO_IN_MAIL}"
            message.attach_alternative(render_to_string("polls/letter.html", context), "text/html")
        if self._logo:
            image = MIMEImage(self._logo, "png")
            image["Content-ID"], image["Content-Disposition"] = f"<{LOGO_IN_MAIL}>", 'inline; filename="logo.png"'
            message.mixed_subtype = "related"
            message.attach(image)
        return message

    @cached_property
    def _logo(self) -> bytes:
        return logo_under(self.logo_key)

    @cached_property
    def _palette(self) -> dict[str, str]:
        return light_palette(self.colour) if self.colour else {}


def brand_of(organisation_id: int) -> Brand:
    ((name, colour, logo_key),) = run(_BRAND, organisation_id)
    # A new organisation is named after its owner's address, which is not for everyone who has a link.
    return Brand("" if re.search(r"\S@\S+\.\S", name) else name, colour or "", logo_key or "")


def logo_under(key: str) -> bytes:
    """Empty if there is none."""
    return bytes(Look.objects.filter(logo_key=key).values_list("logo", flat=True).first() or b"") if key else b""


def read_colour(typed: str) -> str:
    """As `#rrggbb`, or empty for Rankwell's own."""
    if not typed.strip():
        return ""
    if not (found := COLOUR.fullmatch(typed.strip().lower())):
        raise Invalid("invalid_colour", _("Give the colour as six hexadecimal digits, such as #7a1f5c."))
    digits = found[1]
    return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))


def set_colour(organisation: Organisation, actor: User, colour: str) -> None:
    _change(organisation, actor, "colour", colour=read_colour(colour))


def set_logo(organisation: Organisation, actor: User, upload: File | None) -> None:
    """None removes it."""
    if upload is None:
        _change(organisation, actor, "no-logo", logo=b"", logo_key="")
        return
    _change(organisation, actor, "logo", logo=convert_picture(upload, "PNG", LOGO_SIZE)["data"], logo_key=new_id())


@transaction.atomic
def _change(organisation: Organisation, actor: User, case: str, **fields: str | bytes) -> None:
    lock_as_owner(organisation, actor)
    Look.objects.get_or_create(organisation=organisation)
    if Look.objects.filter(pk=organisation.pk).exclude(**fields).update(**fields):
        log_action(organisation.pk, actor, "look_changed", case=case)
