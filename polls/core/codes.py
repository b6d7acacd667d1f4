"""A code stands for one voter. Only its digest is stored, so it is shown or mailed once."""

import base64
import re
import secrets
import unicodedata
from collections.abc import Sequence

from django.conf import settings
from django.urls import reverse

from accounts.credentials import digest
from polls.models.roll import Credential, Voter

# Crockford's base 32: no two characters look alike, and those left out are read as what they resemble.
_TO_ALPHABET = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "0123456789ABCDEFGHJKMNPQRSTVWXYZ")
_LOOK_ALIKES = str.maketrans("OIL", "011")
# 100 bits. A right code is never refused, so it is the length that defeats guessing.
LENGTH = 20


def issue_codes(voters: Sequence[Voter]) -> list[str]:
    """A new code for each voter. Their earlier ones go on working."""
    codes = [new_code() for _ in voters]
    keep_codes(voters, codes)
    return codes


def keep_codes(voters: Sequence[Voter], codes: Sequence[str]) -> None:
    rows = (Credential(digest=digest_of(code), voter_id=voter.pk) for voter, code in zip(voters, codes, strict=True))
    Credential.objects.bulk_create(rows, batch_size=5_000)


def digest_of(code: str) -> str:
    """The same in any case, and with any spaces or dashes."""
    typed = unicodedata.normalize("NFKC", code[:200]).upper()
    return digest(re.sub(r"[\W_]", "", typed).translate(_LOOK_ALIKES))


def personal_link(code: str) -> str:
    """The code is in the query, because Django logs the path of a request that fails."""
    return f"{settings.RANKWELL_URL}{reverse('personal_link')}?code={code}"


def new_code() -> str:
    characters = base64.b32encode(secrets.token_bytes(15)).decode().translate(_TO_ALPHABET)
    return "-".join(characters[start : start + 4] for start in range(0, LENGTH, 4))
