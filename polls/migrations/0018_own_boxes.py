from typing import Any

from django.db import migrations
from django.db.models import CharField, OuterRef, Subquery
from django.db.models.functions import Cast


def own_boxes(apps: Any, schema_editor: Any) -> None:
    polls = apps.get_model("polls", "Poll").objects
    organisation = polls.filter(box=OuterRef("pk")).values(key=Cast("organisation_id", CharField()))
    apps.get_model("tallying", "Box").objects.filter(pk__in=polls.values("box")).update(owner=Subquery(organisation))


class Migration(migrations.Migration):
    dependencies = [("polls", "0017_long_writes"), ("tallying", "0009_box_owner")]
    operations = [migrations.RunPython(own_boxes)]
