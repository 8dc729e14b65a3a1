import secrets

from django.db import models

from core.projects.models import Project


def new_key() -> str:
    return secrets.token_hex(16)  # The JavaScript SDK refuses a key with a hyphen.


class DsnKey(models.Model):
    """Lets SDKs post a project's errors, and nothing else. It ships in apps, so is not hashed."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    key = models.CharField(max_length=32, unique=True, default=new_key)

    def __str__(self) -> str:
        return f"DSN key of {self.project}"
