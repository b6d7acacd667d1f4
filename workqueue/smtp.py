"""The mail server's side: whether there is one, what it is handed, and what its refusals mean."""

import re
import smtplib
from dataclasses import dataclass
from email.utils import make_msgid
from enum import Enum, auto
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMultiAlternatives

# Closing the connection, throttled, and the ways to say that the password is missing or wrong (RFC 4954).
SERVER_STATUSES = {421, 454, 530, 534, 535, 538}
# Enhanced status codes without their class (RFC 3463). 4.5 is congestion, with which providers report a quota.
SERVER_CODES = {"1.7", "1.8", "3.1", "3.2", "3.5", "4.5"}
ADDRESS_CODES = {"1.1", "1.2", "1.3", "1.4", "1.6", "1.10", "2.1", "2.2"}
ENHANCED_CODE = re.compile(r"#?[45]\.(\d{1,3}\.\d{1,3})\b")
# A limit lifts, whether it is the sender's or the mailbox's, and whatever status the server gives it.
LIMIT = re.compile(r"\b(quota|limits?|limited|too many|exceeded)\b", re.IGNORECASE)
# Without such words or a code, a refusal may be a quota that does not say so, however few mails it has met.
NO_SUCH_ADDRESS = re.compile(
    r"\b(no such|unknown|not (exist|found|known)|doesn't exist|invalid|unroute?able|no mailbox|disabled|syntax)\b",
    re.IGNORECASE,
)
PLAIN_WORD = re.compile(r"[A-Za-z']{1,14}[.,:;!]?")
MAX_REASON_LENGTH = 500


class Blame(Enum):
    SERVER = auto()
    ADDRESS = auto()
    UNCLEAR = auto()


@dataclass(frozen=True)
class Failure:
    blame: Blame
    reason: str  # for those who sent the mail
    wording: str  # for anybody, and the same for like refusals of different mails
    permanent: bool = False
    hung_up: bool = False


def has_mail_server() -> bool:
    """Django's other backends print or drop mail, and would report it as sent."""
    return settings.EMAIL_URL.startswith("smtp")


def letter(address: str, subject: str, body: str) -> EmailMultiAlternatives:
    # Django's own Message-ID would give away this machine's name.
    identity = make_msgid(domain=urlsplit(settings.RANKWELL_URL).hostname)
    headers = {"Auto-Submitted": "auto-generated", "Message-ID": identity}
    return EmailMultiAlternatives(subject, body, to=[address], headers=headers)


def failure_of(error: OSError | ValueError) -> Failure:
    about_recipient = isinstance(error, smtplib.SMTPRecipientsRefused)
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    if not isinstance(error, smtplib.SMTPResponseException):
        reason = _one_line(str(error) or type(error).__name__)
        wording = re.sub(r"\S+@\S+", "…", reason)
        if isinstance(error, ValueError):
            return Failure(Blame.ADDRESS, reason, wording, permanent=True)
        return Failure(Blame.UNCLEAR, reason, wording, hung_up=True)

    status, said = error.smtp_code, error.smtp_error
    text = _one_line(said if isinstance(said, str) else said.decode(errors="replace"))
    code = found[1] if (found := ENHANCED_CODE.match(text)) else ""
    if status in SERVER_STATUSES or code in SERVER_CODES or isinstance(error, smtplib.SMTPSenderRefused):
        blame = Blame.SERVER
    else:
        blame = Blame.ADDRESS if about_recipient and code in ADDRESS_CODES else Blame.UNCLEAR
    wording = f"{status} {_plain_words(text)}"
    # Having read the mail, a spam filter may quote its link.
    reason = wording if isinstance(error, smtplib.SMTPDataError) else f"{status} {text}"
    is_unknown = about_recipient and NO_SUCH_ADDRESS.search(wording) and not LIMIT.search(wording)
    may_lift = blame is Blame.UNCLEAR and not is_unknown
    return Failure(blame, reason, wording, permanent=status >= 500 and not may_lift)


def _plain_words(text: str) -> str:
    """Leaves out addresses, links, voters' codes and the ids that servers give their replies."""
    words = (word if PLAIN_WORD.fullmatch(word) or ENHANCED_CODE.fullmatch(word) else "…" for word in text.split())
    return re.sub(r"…( …)+", "…", " ".join(words))


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", "").split())[:MAX_REASON_LENGTH]
