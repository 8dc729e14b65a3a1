"""A scratch project in which the real pipeline runs on the example conversations."""

from itertools import chain, count
from pathlib import Path

from django.conf import settings
from django.db import transaction

from core.accounts.models import User
from core.projects.access import Actor
from core.projects.models import Project
from core.search.indexing import queue_indexing
from knowledge.capture.submission import submit_transcript


@transaction.atomic
def try_examples(*, administrator: User) -> Project:
    """The examples are captured once, with the project; later calls only return it."""
    folder = _scratch_workspace()
    project, is_new = Project.objects.get_or_create(
        slug=_slug_for(folder), folder=str(folder), defaults={"name": "Examples"}
    )
    if is_new:
        queue_indexing(project)
        actor = Actor.for_user(administrator, project.slug)
        for file in example_transcripts():
            submit_transcript(actor=actor, data=file.read_bytes(), name=file.name, hint="")
    return project


def example_transcripts() -> list[Path]:
    return sorted((settings.ASSETS_DIR / "examples" / "transcripts").glob("[!.]*"))


def _scratch_workspace() -> Path:
    folder = settings.DATA_DIR / "scratch"
    (folder / "docs" / "solutions").mkdir(parents=True, exist_ok=True)
    if not (memory := folder / "MEMORY.md").exists():
        memory.write_text("# Memory\n")
    return folder


def _slug_for(folder: Path) -> str:
    """A team's own project may be called "examples" too, and must not receive these."""
    taken = set(Project.objects.exclude(folder=str(folder)).values_list("slug", flat=True))
    slugs = chain(["examples"], (f"examples-{number}" for number in count(2)))
    return next(slug for slug in slugs if slug not in taken)
