#!/usr/bin/env python
"""Django's own commands, such as makemigrations."""

from rankwell.cli.commands.manage import command

if __name__ == "__main__":
    command()
