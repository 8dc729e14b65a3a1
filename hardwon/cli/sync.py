from pathlib import Path

import click

from core.workspace.folder import FolderWorkspace, WorkspaceError
from hardwon.cli.basics import Failure
from hardwon.cli.claude_code import memory_file
from hardwon.cli.client import Client
from hardwon.cli.connection import current_connection
from hardwon.cli.memory_block import Merge, UnusableFile, merge
from hardwon.cli.output import json_option, show, show_json, tell
from hardwon.cli.repository import checkout_root
from knowledge.library.memory import LOADED_BYTES, LOADED_LINES, MemorySection

MESSAGES = {
    "updated": "Updated {file}: its block has {copied} of the team's {total} sections.",
    "unchanged": "{file} is up to date: its block has {copied} of the team's {total} sections.",
    "shared": "{file} is the team's own memory file, or a copy of it, so it needs no block.",
    "missing": "{file} does not exist. Copy this block into your memory file, or name one "
    "with --file.",
}


@click.command()
@click.option(
    "--file",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Your memory file. Default: Claude Code's MEMORY.md for this repository.",
)
@json_option
def sync(file: Path | None, as_json: bool) -> None:
    """Keep a block in your own MEMORY.md equal to the team's published memory."""
    file = (file.expanduser() if file else memory_file(Path.cwd())).resolve()
    # Asked first: the agent may write to the file while the server answers.
    team = Client(current_connection()).get("memory-sections/")
    published = [MemorySection(each["title"], each["text"]) for each in team["results"]]
    try:
        status, merged = _update(file, published, team_path=team["path"])
    except (UnusableFile, WorkspaceError) as error:
        raise Failure(f"{file} was left as it is. {error}") from None

    if as_json:
        groups = {"copied": merged.copied, "left_out": merged.left_out, "present": merged.present}
        titles = {name: [each.title for each in group] for name, group in groups.items()}
        block = merged.content.decode() if status == "missing" else None
        show_json({"file": str(file), "status": status, **titles, "block": block})
    else:
        _report(file, status, merged, total=len(published))


def _update(file: Path, published: list[MemorySection], *, team_path: str) -> tuple[str, Merge]:
    folder = FolderWorkspace(file.parent)
    content = folder.read(file.name) if file.parent.is_dir() else None
    merged = merge(content or b"", published)
    if content is None:
        return "missing", merged
    if merged.present and _is_in_checkout_at(file, team_path):
        # A clone that is behind gets the other sections from git, and would have them twice.
        return "shared", Merge(content, copied=[], left_out=[], present=merged.present)
    if merged.content == content:
        return "unchanged", merged
    folder.write(file.name, merged.content)
    return "updated", merged


def _is_in_checkout_at(file: Path, path: str) -> bool:
    root = checkout_root(file.parent)
    return root is not None and (root / path).resolve() == file


def _report(file: Path, status: str, merged: Merge, *, total: int) -> None:
    message = MESSAGES[status].format(file=file, copied=len(merged.copied), total=total)
    if status != "missing":
        show(message)
    elif merged.content:
        tell(message)
        show(merged.content.decode().rstrip())
    else:
        tell(f"{file} does not exist, and there is nothing to copy into it.")
    if merged.present and status != "shared":
        tell(f"{len(merged.present)} already stand in the file, outside the block.")
    if merged.left_out:
        tell(
            f"An agent loads only the first {LOADED_LINES} lines or {LOADED_BYTES // 1000} KB, "
            "and your own notes come first. These do not fit, but recall still finds them:"
        )
        tell("\n".join(f"  {section.title}" for section in merged.left_out))
