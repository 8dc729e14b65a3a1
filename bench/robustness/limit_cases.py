"""Each limit of docs/limits.md that a request can reach, just under it and just over it."""

import gzip
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import brotli

from core import limits
from core.limits import MB
from tests.fixtures.llkb import lesson
from tests.stories import DRAFT, STORY

Request = dict[str, object]  # Arguments of httpx's `request`.
JSON = {"Content-Type": "application/json"}
SENTRY, MCP = "{sentry}", "{mcp}"


@dataclass(frozen=True)
class Case:
    name: str
    path: str
    request: Callable[[], Request]
    status: int
    says: str = ""  # In the answer.


def body(content: bytes, **headers: str) -> Request:
    return {"content": content, "headers": JSON | headers}


def sent(value: object) -> Request:
    return body(json.dumps(value).encode())


def padded(value: object, size: int) -> bytes:
    return json.dumps(value).encode().ljust(size)


def upload(content: bytes) -> Request:
    return {"files": {"transcript": content}}


def session(size: int) -> bytes:
    """A long Claude Code session. Its emoji makes Python hold each character in four bytes."""

    def line(role: str, *content: object) -> str:
        record = {"type": role, "message": {"role": role, "content": content}}
        return json.dumps(record, ensure_ascii=False) + "\n"

    call = {"type": "tool_use", "id": "t", "name": "Read", "input": {"file_path": "a.py"}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "total = 0\n" * 5_000}
    step = (line("assistant", call) + line("user", result)).encode()
    end = line("user", {"type": "text", "text": f"🎉 {STORY}"}).encode()
    return (step * ((size - len(end)) // len(step)) + end).ljust(size)


def envelope(items: int, kind: str) -> Request:
    return body(b"{}\n" + b'{"type":"%s"}\n{"message":"Boom"}\n' % kind.encode() * items)


def packed(encoding: str, size: int) -> Request:
    content = padded({"message": "Boom"}, size)
    small = gzip.compress(content, 1) if encoding == "gzip" else brotli.compress(content, quality=1)
    return body(small, **{"Content-Encoding": encoding})


def bomb(encoding: str) -> Request:
    """2 GB once unpacked, which is never held here."""
    if encoding == "br":
        packer = brotli.Compressor(quality=1)
        small = b"".join(packer.process(bytes(16 * MB)) for _ in range(128)) + packer.finish()
    else:
        small = gzip.compress(bytes(64 * MB)) * 32
    return body(small, **{"Content-Encoding": encoding})


def chunked(size: int) -> Request:
    return {"content": iter([padded({"text": "sku"}, size)]), "headers": JSON}


def nested(levels: int) -> Request:
    return body(b'{"text":"sku","more":%s1%s}' % (b"[" * (levels - 1), b"]" * (levels - 1)))


def crowded(values: int, opening: bytes = b'{"message":"Boom","more":[') -> bytes:
    """Of empty objects, which take the most memory for their size. Each counts twice."""
    return opening + b"{}," * (values // 2 - 2) + b"0," * (values % 2) + b"0]}"


def entities(count: int, observations: int = 1) -> Request:
    told = [f"Note {number}" for number in range(observations)]
    each = {"entityType": "Learning", "observations": told}
    return sent({"entities": [{"name": f"L-{n}-{observations}", **each} for n in range(count)]})


def store(size: int) -> Request:
    lessons = [lesson(f"L{number}", note="n" * 50_000) for number in range(size // 51_000)]
    return body(padded({"lessons": {"lessons": lessons}}, size))


ERROR = {"message": "Boom"}
OUTCOME = {"type": "lesson", "id": "L001", "journey": "JRN-0001", "success": True}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ACCEPT = {"Accept": "application/json, text/event-stream"}
DONE = {"type": "task.completed"}


def draft(**fields: object) -> Request:
    return sent({"draft": DRAFT | fields})


def query(**parameters: object) -> Request:
    return {"method": "GET", "params": parameters}


# The name, the path, the limit, a request of any size, and the statuses under and over it.
EDGES: list[tuple[str, str, int, Callable[[int], Request], int, int]] = [
    ("transcript", "captures/", limits.MAX_TRANSCRIPT_BYTES, lambda n: upload(session(n)), 202, 413),
    (
        *("transcript lines", "captures/", limits.MAX_TRANSCRIPT_LINES),
        *(lambda n: upload(STORY.encode() + b"\n" * (n - STORY.count("\n"))), 202, 400),
    ),
    (
        *("transcript messages", "captures/", limits.MAX_TRANSCRIPT_ENTRIES),
        *(lambda n: upload(b"User: Why?\n" + b"Assistant: No.\n" * (n - 1)), 202, 400),
    ),
    ("request", "recall/", limits.MAX_BODY_BYTES, lambda n: body(padded({"text": "a"}, n)), 200, 413),
    ("chunked request", "recall/", limits.MAX_BODY_BYTES, chunked, 200, 413),
    (
        *("URL-encoded form", "captures/", limits.MAX_BODY_BYTES),
        lambda n: {"data": {"text": "It does not work".ljust(n - len("text="))}},
        *(202, 413),
    ),
    ("MCP message", MCP, limits.MAX_BODY_BYTES, lambda n: body(padded(PING, n), **ACCEPT), 200, 413),
    ("JSON nesting", "recall/", limits.MAX_NESTING, nested, 200, 400),
    ("JSON values", "errors/", limits.MAX_JSON_VALUES, lambda n: body(crowded(n)), 201, 413),
    ("error bytes", "errors/", limits.MAX_EVENTS_BYTES, lambda n: body(padded(ERROR, n)), 201, 413),
    ("error bytes, gzip", "errors/", limits.MAX_EVENTS_BYTES, partial(packed, "gzip"), 201, 413),
    ("error bytes, brotli", "errors/", limits.MAX_EVENTS_BYTES, partial(packed, "br"), 201, 413),
    ("error batch", "errors/", limits.MAX_BATCH_EVENTS, lambda n: sent([ERROR] * n), 201, 413),
    ("fingerprint", "errors/", 50, lambda n: sent(ERROR | {"fingerprint": ["a"] * n}), 201, 400),
    ("role", "errors/", 60, lambda n: sent(ERROR | {"role": "r" * n}), 201, 400),
    ("task", "errors/", 200, lambda n: sent(ERROR | {"task": "t" * n}), 201, 400),
    ("envelope bytes", SENTRY, limits.MAX_EVENTS_BYTES, lambda n: body(padded({}, n)), 200, 413),
    ("envelope events", SENTRY, limits.MAX_BATCH_EVENTS, lambda n: envelope(n, "event"), 200, 413),
    ("envelope items", SENTRY, 10_000, lambda n: envelope(n, "log"), 200, 413),
    (
        *("action", "actions/", limits.MAX_ACTION_LENGTH),
        *(lambda n: sent({"role": "QA", "content": ("I did it. " * n)[: n - 1] + "."}), 201, 400),
    ),
    ("outcomes", "events/", 40, lambda n: sent(DONE | {"outcomes": [*map(str, range(n))]}), 202, 400),
    ("outcome", "events/", 2_000, lambda n: sent(DONE | {"outcomes": ["o" * n]}), 202, 400),
    ("hint", "captures/", limits.MAX_HINT_LENGTH, lambda n: sent({"text": STORY, "hint": "h" * n}), 202, 400),
    ("conversation id", "captures/", 200, lambda n: sent({"text": STORY, "conversation": "c" * n}), 202, 400),
    ("draft section", "captures/", limits.MAX_SECTION_LENGTH, lambda n: draft(fix="f" * n), 202, 400),
    ("draft title", "captures/", 200, lambda n: draft(title="t" * n), 202, 400),
    ("reason", "proposals/1/reject/", limits.MAX_NOTE_LENGTH, lambda n: sent({"reason": "r" * n}), 200, 400),
    ("files to recall", "recall/", 50, lambda n: sent({"files": ["a.py"] * n}), 200, 400),
    ("search results", "search/", 100, lambda n: query(q="sku", limit=n), 200, 400),
    ("doc ranking", "docs/impact/", 100, lambda n: query(limit=n), 200, 400),
    ("period", "stats/", 3_660, lambda n: query(days=n), 200, 400),
    ("subsystem name", "knowledge/billing/rename/", 40, lambda n: sent({"name": "n" * n}), 201, 400),
    ("imported learnings", "memory/", 500, entities, 200, 413),
    ("observations", "memory/", 200, partial(entities, 1), 200, 400),
    ("import bytes", "memory/", limits.MAX_EVENTS_BYTES, lambda n: body(padded({"entities": []}, n)), 200, 413),
    ("LLKB batch", "llkb/events/", limits.MAX_BATCH_EVENTS, lambda n: sent([OUTCOME] * n), 201, 413),
    ("LLKB store", "llkb/store/", limits.MAX_LLKB_BYTES, store, 200, 413),
    ("workspace file", "docs/", limits.MAX_WORKSPACE_FILE_BYTES, lambda n: query(path=sized_doc(n)), 200, 409),
]  # fmt: skip

DEEP = b"[" * MB
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
YAML_DOCS = {"deep": f"---\na: {'[' * 15_000}\n---\n# A\n", "aliases": f"---\n{ALIASES}---\n# B\n"}

EXTREMES = [
    *(
        Case(f"{encoding} bomb", path, partial(bomb, encoding), 413, "20 MB")
        for encoding in ("gzip", "br")
        for path in ("errors/", SENTRY)
    ),
    Case("a million brackets", "errors/", lambda: body(DEEP), 400, "nested"),
    Case("a million brackets", SENTRY, lambda: body(DEEP), 400, "JSON"),
    Case("a million brackets", MCP, lambda: body(DEEP, **ACCEPT), 400),
    Case("a million brackets", "captures/", lambda: upload(DEEP), 400, "not a conversation"),
    Case("20 MB of objects", SENTRY, lambda: body(crowded(13_000_000)), 413, "3,000,000"),
    Case("99 MB of objects", "captures/", lambda: body(crowded(66 * MB)), 413, "3,000,000"),
    Case(
        *("a 99 MB file of objects", "captures/"),
        *(lambda: upload(crowded(66 * MB, b'{"role":"user","more":[')), 400, "3,000,000"),
    ),
    Case("500,000 files", "recall/", lambda: sent({"files": [[]] * 500_000}), 400, "50"),
    Case("a 19 MB message", "errors/", lambda: sent({"message": "Boom a\n" * 2_400_000}), 201, '"is_cut":true'),
    *(
        Case(f"frontmatter, {name}", "docs/", partial(query, path=f"docs/solutions/{name}.md"), 200)
        for name in YAML_DOCS
    ),
]  # fmt: skip


def sized_doc(size: int) -> str:
    return f"docs/solutions/{size}.md"


def workspace_files() -> dict[str, str]:
    sizes = (limits.MAX_WORKSPACE_FILE_BYTES, limits.MAX_WORKSPACE_FILE_BYTES + 1)
    files = {sized_doc(size): ("# Big\n" + "It fails.\n" * (size // 10))[:size] for size in sizes}
    return files | {f"docs/solutions/{name}.md": text for name, text in YAML_DOCS.items()}


def cases() -> Iterator[Case]:
    for name, path, limit, request, under, over in EDGES:
        stated = f"{limit // MB} MB" if limit % MB == 0 else f"{limit:,}"
        # Over goes first, as it must change nothing.
        yield Case(f"{name}, over", path, partial(request, limit + 1), over, stated)
        yield Case(f"{name}, at {stated}", path, partial(request, limit), under)
    yield from EXTREMES
