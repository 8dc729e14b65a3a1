from typing import Any

from django.core.management import CommandParser

from core.projects.lifecycle import add_project
from core.projects.management.base import SetupCommand


class Command(SetupCommand):
    help = "Add a project and queue the indexing of its workspace."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="The project's name in URLs and commands.")
        parser.add_argument("--path", required=True, metavar="DIR", help="The workspace's folder.")
        parser.add_argument("--name", default="", help="Its name in pages. Default: the slug.")

    def handle(self, *, slug: str, path: str, name: str, **options: Any) -> str:
        project = add_project(slug=slug, folder=path, name=name)
        return f"Added the project {project.slug}, with the workspace {project.folder}."
