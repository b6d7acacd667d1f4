"""Marks fixed text for `makemessages`. Results keep it in English, and `tallying.report` translates it when shown."""


def gettext_noop(text: str) -> str:
    return text
