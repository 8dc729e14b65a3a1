"""Lessons that await review. They have a file of their own, so that nothing exports them."""

from llkb.errors import LLKBError
from llkb.store.disk import read_json, write_json
from llkb.store.folder import Folder
from llkb.store.shapes import Json

FILE = "candidates.json"


def read_candidates(folder: Folder) -> list[Json]:
    file = folder.root / FILE
    candidates = read_json(file).get("candidates", [])
    if not (isinstance(candidates, list) and all(isinstance(each, dict) for each in candidates)):
        raise LLKBError(f"{file}: `candidates` must be a list of lessons.")
    return candidates


def write_candidates(folder: Folder, candidates: list[Json]) -> None:
    """Call it inside `Folder.editing`, whose locks cover this file too."""
    file = folder.root / FILE
    write_json(file, {"version": "1.0.0", **read_json(file), "candidates": candidates})
