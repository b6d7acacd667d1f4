"""Budget votes: a sum is shared among options, or projects with a cost are funded whole."""

from polls.kinds.budget.kind import KIND

__all__ = ["KIND"]
