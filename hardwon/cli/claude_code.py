"""Finds the conversations and the memory that Claude Code has saved for a folder."""

import json
import os
import re
from pathlib import Path

from hardwon.cli.basics import Failure
from hardwon.cli.repository import checkout_root, folders_up_to_root, main_checkout

# A longer name is cut here and ends in a hash.
MAX_NAME_LENGTH = 200


def projects_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser() / "projects"


def newest_conversation(folder: Path) -> Path | None:
    """The newest one of `folder`, or else of the nearest folder above it in the same checkout."""
    for place in folders_up_to_root(folder) if checkout_root(folder) else [folder]:
        saved = projects_folder().glob(f"{_name_pattern(place)}/*.jsonl")
        if conversations := [path for path in saved if _is_conversation(path)]:
            return max(conversations, key=lambda path: path.stat().st_mtime_ns)
    return None


def memory_file(folder: Path) -> Path:
    """One for a whole repository, its worktrees included. It may not exist yet."""
    root = main_checkout(folder) or checkout_root(folder) or folder
    # Not the committed settings: whoever can commit would choose which file is written.
    local = [
        place / ".claude/settings.local.json" for place in (checkout_root(folder) or root, root)
    ]
    for settings in (*local, projects_folder().parent / "settings.json"):
        if chosen := _chosen_memory_folder(settings):
            return chosen / "MEMORY.md"
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") or _name_pattern(root)
    saved = projects_folder().glob(name) if name.endswith("*") else []
    return min(saved, default=projects_folder() / name) / "memory" / "MEMORY.md"


def _chosen_memory_folder(settings: Path) -> Path | None:
    try:
        values = json.loads(settings.read_bytes().strip() or b"{}")
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise Failure(f"Cannot read {settings}: {error}. Mend it, or give --file.") from None
    match values:
        case {"autoMemoryDirectory": str(chosen)} if chosen:
            return Path(chosen).expanduser()
    return None


def _name_pattern(folder: Path) -> str:
    name = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
    return name if len(name) <= MAX_NAME_LENGTH else f"{name[:MAX_NAME_LENGTH]}*"


def _is_conversation(path: Path) -> bool:
    # A subagent's side of a conversation is saved beside it.
    return not path.name.startswith("agent-") and path.is_file() and path.stat().st_size > 0
