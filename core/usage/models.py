from django.db import models

from core.projects.models import Project

MAX_CAP = 10**12


class Budget(models.Model):
    """A project with no row has no cap."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    daily_tokens = models.PositiveBigIntegerField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Budget of {self.project}"


class DailyUse(models.Model):
    """What a project asked of the language model on one day of its own time zone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="daily_use")
    day = models.DateField()
    calls = models.PositiveIntegerField(default=0)
    unanswered_calls = models.PositiveIntegerField(
        default=0, help_text="Of the calls, those that got no reply, and so no count of tokens."
    )
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "day"], name="one_use_per_day")]

    def __str__(self) -> str:
        return f"{self.project} on {self.day}"

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens
