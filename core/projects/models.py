from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.workspace.folder import FolderWorkspace


class Access(models.TextChoices):
    """Levels in rising order: each allows all that the ones before it allow."""

    VIEWER = "viewer"
    CONTRIBUTOR = "contributor"
    REVIEWER = "reviewer"
    ADMIN = "admin"

    def allows(self, needed: "Access") -> bool:
        return Access.values.index(self) >= Access.values.index(needed)

    @property
    def description(self) -> str:
        return {
            Access.VIEWER: "Reads and searches the library and the inbox.",
            Access.CONTRIBUTOR: "Also posts errors, actions and captures.",
            Access.REVIEWER: "Also decides proposals, and corrects learnings and scores.",
            Access.ADMIN: "Also manages the project’s settings, members and tokens.",
        }[self]


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    folder = models.CharField(max_length=1024)
    time_zone = models.CharField(max_length=64, default="UTC")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("review:inbox", args=[self.slug])

    @property
    def workspace(self) -> FolderWorkspace:
        return FolderWorkspace(Path(self.folder))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)

    def lock(self) -> None:
        """Make other callers wait until this transaction ends.

        SQLite ignores the row lock, but there a transaction already excludes all other writers.
        """
        Project.objects.select_for_update(no_key=True).only("pk").get(pk=self.pk)


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    access = models.CharField(max_length=16, choices=Access)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class Token(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    access = models.CharField(max_length=16, choices=Access)
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=12)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name
