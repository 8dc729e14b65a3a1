"""What a tool's result says about the call, once the harness's wrapping is off."""

import re
from typing import NamedTuple

from knowledge.capture.transcripts.conversation import Outcome
from knowledge.capture.transcripts.noise import clean, without_injections
from knowledge.capture.transcripts.records import as_record, parse_json, string

_REJECTED = re.compile(
    r"(?:Error: )?(?:The user doesn't want to (?:proceed|take)|User rejected|Tool use rejected"
    r"|\[Request interrupted|Interrupted(?: by user| ·)|Permission (?:to use|for this)"
    r"|(?:exec command |patch )?(?:rejected|aborted) by user|exec_command failed.{0,200}Rejected\()"
)
_USER_SAID = re.compile(r"(?:the user said|reason for the rejection):")
_FAILED = re.compile(
    r"<tool_use_error>|Exit code -?[1-9]|apply_patch verification failed"
    r"|failed to parse function arguments|(?:exec_command|write_stdin) failed"
)
_CODEX_HEADER = ("Chunk ID:", "Command:", "Exit code:", "Wall time:")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)
_IN_BACKGROUND = "Command running in background"
_NO_OUTPUT = ("(No content)", "(No output)", "(Bash completed with no output)")
_OUTPUT_LABEL = re.compile(r"\nOutput:\n?(?:Total output lines: \d+\n)?")


class Result(NamedTuple):
    output: str
    outcome: Outcome
    user_said: str = ""  # Typed along with a rejection.
    session: str = ""  # Names a command that is still running.


def read_result(text: str, *, failed: bool = False) -> Result:
    text = without_injections(clean(text))
    if _REJECTED.match(text):
        said = _USER_SAID.split(text, maxsplit=1)[1:]
        return Result("", "rejected", "".join(said).partition("\n\nNote: The user's next")[0])
    if result := _codex_result(text) or _json_result(text):
        return result
    if text.startswith(_IN_BACKGROUND):
        return Result("", "unknown")
    return Result(_unwrapped(text), "failed" if failed or _FAILED.match(text) else "ok")


def _unwrapped(text: str) -> str:
    text = text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    rest, _, last_line = text.rpartition("\n")
    if last_line.startswith("Shell cwd was reset to "):
        text = rest
    return "" if text in _NO_OUTPUT else text


def _codex_result(text: str) -> Result | None:
    if not text.startswith(_CODEX_HEADER):
        return None
    header, *rest = _OUTPUT_LABEL.split(text, maxsplit=1)
    output = "".join(rest)
    if running := _STILL_RUNNING.search(header):
        return Result(output, "unknown", session=running[1])
    code = _EXIT_CODE.search(header)
    return Result(output, "ok" if code[1] == "0" else "failed") if code else None


def _json_result(text: str) -> Result | None:
    record = as_record(parse_json(text)) if text.startswith("{") else {}
    code = (as_record(record.get("metadata")) or record).get("exit_code")
    if not isinstance(code, int) or not record.keys() & {"output", "stdout", "stderr"}:
        return None
    streams = (string(record, key) for key in ("output", "stdout", "stderr"))
    return Result("\n".join(filter(None, streams)), "failed" if code else "ok")
