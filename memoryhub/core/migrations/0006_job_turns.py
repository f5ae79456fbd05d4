from typing import Any

from django.db import migrations, models


def queue_running_jobs(apps: Any, schema_editor: Any) -> None:
    """No worker runs during an upgrade, and two of these may share a subject."""
    apps.get_model("core", "Job").objects.filter(status="running").update(status="queued")


class Migration(migrations.Migration):

    dependencies = [
        ("core", "0005_key_use_and_dismissed_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="in_line_since",
            field=models.DateTimeField(
                help_text="Empty while it rests until `due_at`.", null=True
            ),
        ),
        migrations.RunPython(queue_running_jobs, migrations.RunPython.noop),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("status", "running"), models.Q(("subject", ""), _negated=True)
                ),
                fields=("subject",),
                name="one_running_job_per_subject",
            ),
        ),
    ]
