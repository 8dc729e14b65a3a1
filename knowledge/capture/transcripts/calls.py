"""What a tool call amounts to, under the names that the various harnesses give their tools."""

import re
import shlex

from knowledge.capture.transcripts import diffs
from knowledge.capture.transcripts.conversation import Entry
from knowledge.capture.transcripts.records import Record, as_record, as_records, parse_json, string

MAX_CALL_CHARS = 300

_SHELL = re.compile(
    r"(?:local|run|runin|execute)?(?:bash|powershell|shell|terminal|exec|command)(?:command|cmd)?(?:v\d)?"
)
_EDIT = re.compile(
    r"(?:multi|notebook)?edit(?:file)?(?:v\d)?|write(?:to)?(?:file)?|createfile|applypatch"
    r"|(?:str|search)?replace(?:editor|basededittool|infile|stringinfile)?"
)
_BOOKKEEPING = re.compile(
    r"todo(?:write|read)|(?:update|write)todos|task(?:create|update|list|get)|updateplan"
    r"|toolsearch|enterplanmode"
)
_PATH_KEYS = ("file_path", "path", "filePath", "target_file", "notebook_path", "filename", "file")
_SUBJECT_KEYS = ("pattern", "query", "url", "description", "skill", "prompt", "plan", "message")


def is_shell(name: str) -> bool:
    return bool(_SHELL.fullmatch(_plain(name)))


def is_edit(name: str) -> bool:
    return bool(_EDIT.fullmatch(_plain(name)))


def is_bookkeeping(name: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(_plain(name)))


def parse_arguments(arguments: object) -> Record:
    """Arguments come as an object, as JSON in a string, or as free text."""
    if isinstance(arguments, str):
        return as_record(parse_json(arguments)) or {"input": arguments}
    return as_record(arguments)


def call_entries(name: str, arguments: Record) -> list[Entry]:
    if is_bookkeeping(name):
        return []
    if is_shell(name) and (command := _command_line(arguments)):
        return shell_entries(command)
    path = string(arguments, *_PATH_KEYS)
    if is_edit(name) and (edits := _edits(path, arguments)):
        return edits
    return [tool_entry(name, string(arguments, *_SUBJECT_KEYS) or _any_text(arguments), path)]


def shell_entries(command: str) -> list[Entry]:
    patched = diffs.patch_edits(command) if "apply_patch" in command[:300] else []
    return patched or [Entry(kind="command", text=command)]


def tool_entry(name: str, subject: str, path: str = "") -> Entry:
    words = f"{name} {'' if subject == path else subject}"
    return Entry(kind="tool", text=" ".join(shortened(words, MAX_CALL_CHARS).split()), path=path)


def shortened(text: str, limit: int) -> str:
    """Cut between words: half a secret would no longer be recognised as one."""
    if len(text) <= limit:
        return text
    return text[: max(text.rfind(" ", 0, limit), text.rfind("\n", 0, limit), 0)] + " …"


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(" ", "")


def _any_text(arguments: Record) -> str:
    return string(arguments, *_PATH_KEYS, *arguments)


def _command_line(arguments: Record) -> str:
    words = arguments.get("command") or arguments.get("cmd")
    if not isinstance(words, list):
        return string(arguments, "command", "cmd", "input")
    words = [word for word in words if isinstance(word, str)]
    if len(words) == 3 and words[1] in ("-c", "-lc", "-Command"):
        return str(words[2])
    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words)


def _edits(path: str, arguments: Record) -> list[Entry]:
    if patch := string(arguments, "input", "patch", "diff"):
        named = diffs.patch_edits(patch) or diffs.diff_edits(patch)
        return named or [diffs.edit(path, diffs.hunks_only(patch))]
    if content := string(arguments, "content", "contents", "file_text", "new_source"):
        return [diffs.edit(path, diffs.new_file(content))]
    hunks = [
        diffs.replacement(
            string(change, "old_string", "old_str", "oldString", "old_text", "oldText", "old"),
            string(change, "new_string", "new_str", "newString", "new_text", "newText", "new"),
        )
        for change in as_records(arguments.get("edits")) or [arguments]
    ]
    return [diffs.edit(path, "\n".join(filter(None, hunks)))] if any(hunks) else []
