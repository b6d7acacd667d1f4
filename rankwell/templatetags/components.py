"""The components that need more than a template."""

from datetime import datetime
from zoneinfo import ZoneInfo

import segno
from django import template
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

register = template.Library()


@register.simple_tag
def qr_code(text: str, label: str = "") -> SafeString:
    """Black on white in either theme, since some cameras cannot read the reverse."""
    code = segno.make_qr(text, error="m")
    side = code.symbol_size()[0]
    paths = code.svg_inline(light="#fff", omitsize=True, svgclass=None, lineclass=None).partition(">")[2]
    opening = '<svg class="qr-code" viewBox="0 0 {0} {0}" shape-rendering="crispEdges" role="img" aria-label="{1}">'
    return format_html(opening, side, label or _("QR code of the link")) + SafeString(paths)


@register.simple_tag
def moment(at: datetime, zone: str = "UTC") -> SafeString:
    """A time that the browser shows in the reader's zone. Without JavaScript it stays in `zone`, which it names."""
    shown = date_format(at.astimezone(ZoneInfo(zone)), "D j M Y, H:i T")
    return format_html('<time datetime="{}" data-local>{}</time>', at.isoformat(timespec="seconds"), shown)
