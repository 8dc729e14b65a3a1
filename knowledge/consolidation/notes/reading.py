"""Entries from the notes that lie beside the phases' own artifacts."""

from knowledge.consolidation.contract import Artifact, Finding, Kind
from knowledge.consolidation.notes.debug import read_debug
from knowledge.consolidation.notes.older import read_older
from knowledge.consolidation.notes.uat import read_uat

_READERS = {
    Kind.DEBUG: read_debug,
    Kind.UAT: read_uat,
    Kind.DECISIONS: read_older,
    Kind.LEARNINGS: read_older,
}


def read_note(artifact: Artifact) -> list[Finding]:
    reader = _READERS.get(artifact.kind)
    return reader(artifact) if reader else []
