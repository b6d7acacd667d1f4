"""The engine's fixed text in the reader's language. What a count writes around names and numbers stays English."""

from dataclasses import replace

from django.utils.translation import gettext

from tallying.engine.document import Json
from tallying.engine.registry import Method, get_method


def translated_method(name: str) -> Method:
    method = get_method(name)
    return replace(
        method, title=gettext(method.title), summary=gettext(method.summary), score_title=gettext(method.score_title)
    )


def translated_block(block: Json) -> Json:
    block = block | {"title": gettext(block["title"]), "caption": gettext(block["caption"])}
    if block["type"] == "table":
        block["columns"] = [column | {"title": gettext(column["title"])} for column in block["columns"]]
    return block
