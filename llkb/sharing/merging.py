"""The one rule of push and pull. Nothing is ever deleted, and a second run changes nothing.

The server remembers a digest of every wording pushed to it. So a local text that it knows is an
old copy, which gives way, and one that it does not know is an edit, which wins.
"""

import json
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Any

from llkb.sharing.documents import DOCUMENTS, assembled, digest, entries_of, head_of, identities
from llkb.sharing.entries import NEVER, merged_entry, wording_of
from llkb.sharing.snapshots import CONFIG, Snapshot, lines_of, text_of
from llkb.store.contents import Store
from llkb.store.shapes import Item, Json
from llkb.times import read_time

VERSION = "lastUpdated"


@dataclass
class Merge:
    """What the receiving side holds afterwards, and what changed for it."""

    snapshot: Snapshot
    added: int = 0
    updated: int = 0
    files: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def as_json(self) -> Json:
        return {name: getattr(self, name) for name in ("added", "updated", "files", "warnings")}


def merge(local: Snapshot, shared: Snapshot, *, is_push: bool) -> Merge:
    receiver, sender = (shared, local) if is_push else (local, shared)
    config = local.store.config or shared.store.config
    analytics = _later(receiver.store.analytics, sender.store.analytics)
    known = shared.known | {*_versions(local)} if is_push else shared.known
    result = Merge(Snapshot(Store(config, analytics=analytics), dict(receiver.files), known))
    for name, shape in DOCUMENTS.items():
        documents = getattr(local.store, name), getattr(shared.store, name)
        merged = _document(shape, *documents, shared.known, is_push, result)
        setattr(result.snapshot.store, name, merged)
    for path, sent in sender.files.items():
        if path not in receiver.files or (is_push and path == CONFIG):
            text = sent  # A setting may well return to an earlier value, so any push sets it.
        elif path.endswith(".jsonl"):
            text = _joined_lines(receiver.files[path], sent)
        else:
            text = _file(path, local.files[path], shared.files[path], shared.known)
        if text != receiver.files.get(path):
            result.snapshot.files[path] = text
            result.files.append(path)
    return result


def _versions(snapshot: Snapshot) -> Iterator[str]:
    for name, shape in DOCUMENTS.items():
        document = getattr(snapshot.store, name)
        yield _head_version(head_of(document, shape.kind))
        yield from map(wording_of, entries_of(document, shape.kind))
    files = snapshot.files.items()
    yield from (digest([path, text]) for path, text in files if not path.endswith(".jsonl"))


def _document(
    shape: type[Item], local: Json, shared: Json, known: Set[str], is_push: bool, result: Merge
) -> Json:
    mine, theirs = (
        dict(zip(identities(each.raw for each in entries), entries, strict=True))
        for entries in (entries_of(local, shape.kind), entries_of(shared, shape.kind))
    )
    kept, sent = (theirs, mine) if is_push else (mine, theirs)
    for identity, entry in sent.items():
        if identity not in kept:
            result.added += 1
        else:
            entry, note = merged_entry(
                shape, mine[identity], theirs[identity], known=known, is_push=is_push
            )
            result.updated += entry != kept[identity]
            result.warnings += [f"{shape(entry.raw).id} {note}."] if note else []
        kept[identity] = entry
    head = _head(head_of(local, shape.kind), head_of(shared, shape.kind), known)
    return assembled(head, shape.kind, kept.values())


def _head(local: Json, shared: Json, known: Set[str]) -> Json:
    head = shared if _head_version(local) in known else _union(local, shared)
    latest = _later(shared, local)
    return head | {VERSION: latest[VERSION]} if VERSION in latest else head


def _head_version(head: Json) -> str:
    return digest({key: value for key, value in head.items() if key != VERSION})


def _later(first: Json, second: Json) -> Json:
    return max(first, second, key=lambda each: (read_time(each.get(VERSION)) or NEVER, bool(each)))


def _file(path: str, local: str, shared: str, known: Set[str]) -> str:
    if digest([path, local]) in known:
        return shared
    try:
        mine, theirs = json.loads(local), json.loads(shared)
    except (ValueError, RecursionError):
        return local
    both = _union(mine, theirs)
    if both in (mine, theirs):
        return local if both == mine else shared
    return json.dumps(both, indent=2, ensure_ascii=False) + "\n"


def _union(local: Any, shared: Any) -> Any:
    """All that either holds, so that a fresh store's empty lists wipe out nothing."""
    if isinstance(local, dict) and isinstance(shared, dict):
        joined = {key: _union(value, shared.get(key, value)) for key, value in local.items()}
        return joined | {key: value for key, value in shared.items() if key not in local}
    if isinstance(local, list) and isinstance(shared, list):
        mine, theirs = (dict(zip(identities(each), each, strict=True)) for each in (local, shared))
        return [*(theirs | mine).values()]
    return local


def _joined_lines(kept: str, sent: str) -> str:
    lines, missing = lines_of(kept), Counter(lines_of(sent))
    missing -= Counter(lines)
    return text_of([*lines, *missing.elements()]) if missing else kept
