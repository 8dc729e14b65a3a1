from typing import Any

from django.core.management import CommandError, CommandParser

from core.projects.lifecycle import add_project
from core.projects.management.base import SetupCommand


class Command(SetupCommand):
    help = "Add a project and queue the indexing of its workspace."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="The project's name in URLs and commands.")
        workspace = parser.add_mutually_exclusive_group(required=True)
        workspace.add_argument("--path", metavar="DIR", help="The workspace's folder.")
        workspace.add_argument("--git", metavar="URL", help="Not available: use a clone's folder.")
        parser.add_argument("--name", default="", help="Its name in pages. Default: the slug.")

    def handle(self, *, slug: str, path: str, name: str, **options: Any) -> str:
        if options["git"]:
            raise CommandError("A workspace must be a folder. Clone the remote, and use --path.")
        project = add_project(slug=slug, folder=path, name=name)
        return f"Added the project {project.slug}, with the workspace {project.folder}."
