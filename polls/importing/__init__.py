"""Ballots from a file into a poll. Pages and API call `jobs`; a worker calls `running`."""
