"""Where the current folder stands in its git repository."""

from pathlib import Path


def folders_up_to_root(folder: Path) -> list[Path]:
    """`folder` and those above it, nearest first, as far as the top of its checkout if any."""
    folders = [folder, *folder.parents]
    return folders[: folders.index(root) + 1] if (root := checkout_root(folder)) else folders


def checkout_root(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def main_checkout(folder: Path) -> Path | None:
    """The checkout that owns the linked worktree around `folder`; None outside such a worktree."""
    root = checkout_root(folder)
    if not root or not (root / ".git").is_file():
        return None
    # A worktree's .git is a file: "gitdir: MAIN/.git/worktrees/NAME".
    git_dir = (root / (root / ".git").read_text().removeprefix("gitdir:").strip()).resolve()
    return git_dir.parents[2] if git_dir.parent.match(".git/worktrees") else None
