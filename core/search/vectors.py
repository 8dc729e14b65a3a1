"""Vectors as stored bytes, and each project's gists as one matrix in this process's memory."""

import datetime
import threading
from dataclasses import dataclass, field

import numpy as np
from django.db.models import QuerySet

from core.projects.models import Project
from core.search.embedder import DIMENSIONS, MODEL_ID, Vectors
from core.search.models import Embedding
from core.search.scores import Ids

# No component of a unit vector this long comes near 0.5, so one byte each is plenty.
SCALE = 254
LOAD_BATCH = 5_000


def pack(vectors: Vectors) -> bytes:
    return np.clip(np.rint(vectors * SCALE), -127, 127).astype(np.int8).tobytes()


def unpack(packed: bytes | memoryview) -> Vectors:
    vectors = np.frombuffer(packed, np.int8).reshape(-1, DIMENSIONS).astype(np.float32)
    vectors /= SCALE
    return vectors


def current_embeddings(project: Project) -> QuerySet[Embedding]:
    return Embedding.objects.filter(project=project, model=MODEL_ID)


@dataclass(frozen=True)
class Gists:
    row_ids: Ids = field(default_factory=lambda: np.empty(0, np.int64))
    entry_ids: Ids = field(default_factory=lambda: np.empty(0, np.int64))
    vectors: Vectors = field(default_factory=lambda: unpack(b""))


_held: dict[tuple[int, datetime.datetime], tuple[object, Gists]] = {}
_refreshing = threading.Lock()


def gists_of(project: Project, entry_count: int) -> Gists:
    """Reads from the database only the rows that came since the last call."""
    rows = current_embeddings(project)
    # New vectors change the first, and a deleted entry the second.
    state = (rows.values_list("pk", flat=True).last(), entry_count)
    key = (project.pk, project.created_at)  # A restored database may use an id again.
    with _refreshing:
        seen, gists = _held.get(key, (None, Gists()))
        if seen != state:
            gists = _refreshed(gists, rows)
            _held[key] = state, gists
    return gists


def _refreshed(old: Gists, rows: QuerySet[Embedding]) -> Gists:
    stored = np.array(rows.values_list("pk", flat=True), np.int64)
    kept = np.isin(old.row_ids, stored)
    missing = np.setdiff1d(stored, old.row_ids).tolist()
    columns = Embedding.objects.values_list("pk", "entry_id", "gist")
    new = [
        row
        for start in range(0, len(missing), LOAD_BATCH)
        for row in columns.filter(pk__in=missing[start : start + LOAD_BATCH])
    ]
    return Gists(
        np.concatenate([old.row_ids[kept], np.array([row[0] for row in new], np.int64)]),
        np.concatenate([old.entry_ids[kept], np.array([row[1] for row in new], np.int64)]),
        np.concatenate([old.vectors[kept], unpack(b"".join(row[2] for row in new))]),
    )
