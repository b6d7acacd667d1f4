"""Settings with which Rankwell refuses to start."""

from ipaddress import ip_network
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks import Error

from workqueue.mail_limits import limits

MIN_KEY_LENGTH = 50


def unsafe_settings(**_: Any) -> list[Error]:
    url = urlsplit(settings.RANKWELL_URL)
    faults = {
        "E001": (
            url.scheme not in ("http", "https") or not url.hostname or any(url[2:]),
            f"RANKWELL_URL is “{settings.RANKWELL_URL}”.",
            "Give a scheme and a host with no path, such as https://vote.example.org.",
        ),
        "E002": (
            url.scheme == "https" and not settings.TRUSTED_PROXIES,
            "RANKWELL_URL is HTTPS, but no proxy is trusted, so no request could be told to be secure.",
            "Set RANKWELL_PROXIES to the address of the proxy that ends TLS, such as 127.0.0.1.",
        ),
        "E003": (
            not all(map(_names_proxies, settings.TRUSTED_PROXIES)),
            "RANKWELL_PROXIES holds something that is not a network, or trusts every address.",
            "List your proxies alone, such as 127.0.0.1,172.16.0.0/12.",
        ),
        "E004": (
            len(settings.SECRET_KEY) < MIN_KEY_LENGTH or len(set(settings.SECRET_KEY)) < 10,
            "The secret key could be guessed, and with it the set-up link and every session.",
            f"Give RANKWELL_SECRET_KEY at least {MIN_KEY_LENGTH} random characters, or unset it to have one made.",
        ),
        "E005": (
            "*" in settings.ALLOWED_HOSTS,
            "RANKWELL_HOSTS allows every host, so a forged request could redirect a password reset.",
            "List the names under which the server is reached.",
        ),
        "E006": (
            bool(settings.OIDC_ISSUER)
            and not (_is_private(settings.OIDC_ISSUER) and settings.OIDC_CLIENT["client_id"]),
            "RANKWELL_OIDC_ISSUER is not HTTPS, so its answers could be forged, or RANKWELL_OIDC_CLIENT_ID is missing.",
            "Give the provider's https:// issuer, with the client id and secret that it gave you.",
        ),
        "E007": (
            limits() is None,
            f"EMAIL_LIMIT is “{settings.EMAIL_LIMIT}”, so the mail provider's limit could not be kept.",
            "Give so many a second, minute, hour or day, such as 500/day or “14/second, 50000/day”.",
        ),
    }
    return [Error(message, hint, id=f"rankwell.{code}") for code, (found, message, hint) in faults.items() if found]


def _is_private(address: str) -> bool:
    url = urlsplit(address)
    return url.scheme == "https" or (url.scheme == "http" and url.hostname in ("localhost", "127.0.0.1", "::1"))


def _names_proxies(network: str) -> bool:
    try:
        return ip_network(network.strip(), strict=False).prefixlen > 0
    except ValueError:
        return False
