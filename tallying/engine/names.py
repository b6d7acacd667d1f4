"""When two spellings name the same option."""

import hashlib
import unicodedata


def tidy(name: str) -> str:
    """The name in composed form, with single spaces inside and none around it."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def fold(name: str) -> str:
    """A key that is equal for names that differ only in case, spacing or Unicode composition."""
    return unicodedata.normalize("NFC", tidy(name).casefold())


def prompt_key(text: str) -> str:
    """Short, and equal for prompts in the same words. Empty for none."""
    return hashlib.sha256(fold(text).encode()).hexdigest()[:16] if text else ""
