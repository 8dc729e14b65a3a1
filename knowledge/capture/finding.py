from django.shortcuts import get_object_or_404

from core.projects.models import Project
from knowledge.capture.models import Capture


def capture_or_404(project: Project, job_id: int) -> Capture:
    # Through the job: Django checks the range of an integer key, but not of a foreign one.
    return get_object_or_404(Capture, job__in=project.jobs.filter(pk=job_id))
