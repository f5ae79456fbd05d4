import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ("gamemem", "0008_lore_rules"),
    ]

    operations = [
        migrations.AddField(
            model_name="game",
            name="deletions",
            field=models.IntegerField(
                default=0,
                help_text="Rises when presences are deleted, which no revision tells.",
            ),
        ),
        migrations.AlterField(
            model_name="game",
            name="epoch",
            field=models.UUIDField(
                default=uuid.uuid4,
                help_text="Replaced when caches must load the game again.",
            ),
        ),
    ]
