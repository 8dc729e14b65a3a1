"""Which folders can be a workspace."""

from pathlib import Path

from django.core.exceptions import ValidationError


def workspace_folder(given: str, *, data_dir: Path) -> Path:
    """The absolute folder that `given` names, with symlinks resolved."""
    if not given.strip():
        raise _refusal("The workspace needs a folder or a git remote.")
    try:
        folder = Path(given).expanduser().resolve()
        is_folder = folder.is_dir()
    except (OSError, RuntimeError, ValueError) as error:
        raise _refusal(f"The server cannot use this path: {error}") from error
    if not is_folder:
        raise _refusal(f"{folder} is not a folder on the server.")
    # A project's members could otherwise reach the secret key and every other project's data.
    if data_dir.is_relative_to(folder):
        raise _refusal(f"{folder} holds Hardwon's own data ({data_dir}). Choose another folder.")
    return folder


def _refusal(message: str) -> ValidationError:
    return ValidationError({"folder": message})
