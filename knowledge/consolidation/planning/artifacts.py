"""Reads planning artifacts out of a workspace."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from core.redaction import redact
from core.workspace.folder import FolderWorkspace, WorkspaceError
from knowledge.consolidation.contract import Artifact
from knowledge.consolidation.planning.tree import File, Tree, read_tree
from knowledge.subsystems.entries import PLANNING_DIR


@dataclass
class Reading:
    artifacts: list[Artifact] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # The cause, by path.
    secrets: int = 0


def tree_of(workspace: FolderWorkspace) -> Tree:
    return read_tree(listing.path for listing in workspace.markdown_files(PLANNING_DIR))


def read_artifacts(workspace: FolderWorkspace, files: Iterable[File]) -> Reading:
    reading = Reading()
    for file in files:
        try:
            text, secrets = redact(workspace.read_markdown(file.path) or "")
        except WorkspaceError as error:
            reading.unreadable[file.path] = str(error)
        else:
            reading.artifacts.append(Artifact(**vars(file), text=text))
            reading.secrets += secrets
    return reading
