from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("projects", "0002_git_workspaces")]

    operations = [
        migrations.AddField(
            model_name="project",
            name="is_demo",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddConstraint(
            model_name="project",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_demo", True)), fields=("is_demo",), name="one_demo"
            ),
        ),
    ]
