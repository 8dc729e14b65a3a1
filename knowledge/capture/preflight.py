"""What is checked of the workspace before any agent runs, and whenever a proposal is shown."""

from core.workspace.folder import FolderWorkspace, WorkspaceError
from knowledge.library.memory import LOADED_BYTES, LOADED_LINES
from knowledge.library.models import Library

WARN_LINES, WARN_BYTES = 185, 23_000


def check_workspace(workspace: FolderWorkspace, library: Library) -> list[str]:
    """The warnings. Raises WorkspaceError if nothing could be published."""
    workspace.check_writable(library.solutions_dir)
    workspace.check_writable(library.memory_file)
    return workspace_warnings(workspace, library)


def workspace_warnings(workspace: FolderWorkspace, library: Library) -> list[str]:
    warnings = memory_warnings(library.memory_file, workspace.read(library.memory_file))
    if not workspace.exists(library.solutions_dir):
        warnings.insert(0, f"{library.solutions_dir}/ does not exist yet; a doc will create it.")
    return warnings


def current_warnings(library: Library) -> list[str]:
    """For showing: a workspace that cannot be read is one more thing to warn of."""
    try:
        return workspace_warnings(library.project.workspace, library)
    except WorkspaceError as error:
        return [str(error)]


def memory_warnings(path: str, content: bytes | None) -> list[str]:
    if content is None:
        return [f"{path} does not exist yet; a memory section will create it, or copy it by hand."]
    advice = "a new section may be cut off when it is loaded. Consider archiving older sections."
    lines = len(content.splitlines())
    if lines > WARN_LINES:
        return [f"{path} is at {lines}/{LOADED_LINES} lines: {advice}"]
    if len(content) > WARN_BYTES:
        return [f"{path} is at {len(content) / 1000:.1f}/{LOADED_BYTES // 1000} KB: {advice}"]
    return []
