from typing import Any

from core.projects.models import Project
from learning.sentry.models import DsnKey


def revoke_key(project: Project, **kwargs: Any) -> None:
    DsnKey.objects.filter(project=project).delete()
