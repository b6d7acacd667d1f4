from typing import Any

from django.db import migrations, models


def leave_the_heavy_lane(apps: Any, schema_editor: Any) -> None:
    apps.get_model("tallying", "Result").objects.filter(lane="heavy").update(lane="slow")


class Migration(migrations.Migration):
    dependencies = [("tallying", "0008_answer_lengths")]
    operations = [
        migrations.AddField("box", "owner", models.CharField(blank=True, max_length=40)),
        migrations.AddIndex("result", models.Index(fields=["lane", "box", "revision"], name="results_by_lane")),
        migrations.RunPython(leave_the_heavy_lane),
    ]
