"""The engine's one error."""


class CountError(ValueError):
    """The ballots or settings cannot be counted as asked. The message is written for the user."""
