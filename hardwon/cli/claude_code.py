"""Finds the conversations that Claude Code has saved for a folder."""

import os
import re
from pathlib import Path

from hardwon.cli.repository import checkout_root, folders_up_to_root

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


def _name_pattern(folder: Path) -> str:
    name = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
    return name if len(name) <= MAX_NAME_LENGTH else f"{name[:MAX_NAME_LENGTH]}*"


def _is_conversation(path: Path) -> bool:
    # A subagent's side of a conversation is saved beside it.
    return not path.name.startswith("agent-") and path.is_file() and path.stat().st_size > 0
