"""Artifacts as a model reads them: in order, all of them, a few thousand words to a call."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from knowledge.consolidation.contract import Artifact

# With the known entries, about 18,000 tokens: room to answer in a 32,000-token context.
BATCH_CHARS = 48_000
_FENCE_CHARS = 400  # What a piece costs beyond its text.
_SEAMS = ("\n## ", "\n### ", "\n\n", "\n", " ")


@dataclass(frozen=True)
class Piece:
    artifact: Artifact
    text: str
    line: int  # Its first, in the artifact.


def batches(artifacts: Iterable[Artifact], budget: int = BATCH_CHARS) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    room = budget
    for artifact in artifacts:
        for piece in _pieces(artifact, budget - _FENCE_CHARS):
            cost = len(piece.text) + _FENCE_CHARS
            if cost > room:
                yield batch
                batch, room = [], budget
            batch.append(piece)
            room -= cost
    if batch:
        yield batch


def _pieces(artifact: Artifact, limit: int) -> Iterator[Piece]:
    text, start, line = artifact.text, 0, 1
    while start < len(text):
        end = start + limit
        if end < len(text):
            seams = (text.rfind(seam, start + limit // 2, end) + 1 for seam in _SEAMS)
            end = next(filter(None, seams), end)
        if text[start:end].strip():
            yield Piece(artifact, text[start:end], line)
        line += text.count("\n", start, end)
        start = end
