"""Sealed ballots cannot be compressed, and PostgreSQL would try on every cast."""

from typing import Any

from django.db import migrations


def store_as_they_are(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("ALTER TABLE tallying_bundle ALTER COLUMN ballots SET STORAGE EXTERNAL")


class Migration(migrations.Migration):
    dependencies = [("tallying", "0009_box_owner")]
    operations = [migrations.RunPython(store_as_they_are, migrations.RunPython.noop)]
