"""Pages for accounts, teams and tokens."""
