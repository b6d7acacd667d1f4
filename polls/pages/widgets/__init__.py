"""How voters answer. Each `Question.answer` has a module here and two templates in `polls/widgets/`, by its name.

The module has `parse(sheet, data)`, which gives the API's JSON for the answer, and may have `context(sheet, data)`.
"""

from polls.pages.widgets.sheet import Entry, Sheet

__all__ = ["Entry", "Sheet"]
