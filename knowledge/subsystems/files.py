"""The knowledge files in a workspace."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from core.workspace.folder import FolderWorkspace, Listing, WorkspaceError
from knowledge.subsystems.entries import KNOWLEDGE_DIR, subsystem_name


@dataclass(frozen=True)
class KnowledgeFile:
    name: str
    path: str  # As the team spelt it, which may not be `knowledge_path(name)`.
    text: str  # Encodes back to the file's bytes.


def listed_files(workspace: FolderWorkspace) -> dict[str, Listing]:
    found = {
        subsystem_name(path.stem): listing
        for listing in sorted(workspace.markdown_files(KNOWLEDGE_DIR))
        if (path := PurePosixPath(listing.path)).parent == PurePosixPath(KNOWLEDGE_DIR)
    }
    return {name: listing for name, listing in found.items() if name not in ("", "readme")}


def read_files(workspace: FolderWorkspace) -> dict[str, KnowledgeFile]:
    """By subsystem. Raises WorkspaceError for one that a rewrite would damage."""
    files = {}
    for name, (path, _) in listed_files(workspace).items():
        try:
            files[name] = KnowledgeFile(name, path, (workspace.read(path) or b"").decode())
        except UnicodeDecodeError:
            raise WorkspaceError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    return files
