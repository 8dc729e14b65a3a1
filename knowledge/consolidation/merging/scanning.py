"""Reads entries many times faster than a Markdown parser, where every line is a plain one.

Each consolidation reads all of a project's knowledge, so this keeps a late phase quick.
"""

import re

from knowledge.subsystems.entries import Entry, Section
from knowledge.subsystems.reading import COLUMNS, EMPTY_CELL, bullet_entry, read_entries
from knowledge.subsystems.writing import TABLE_HEAD

_HEADINGS = {f"## {section}": section for section in Section}
_PREAMBLE = re.compile(r"(?:# [^\n]*|> [^\n]*)")
_BULLET = re.compile(r"- (?!\d+[.)]|```|~~~)(?:[^\W_]|[`\"'(@.~/]|\*\*?[^\s*])")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def scan_entries(text: str) -> list[Entry]:
    """The same as `read_entries`."""
    entries = _plain_entries(text.replace("\r\n", "\n"))
    return read_entries(text) if entries is None else entries


def _plain_entries(text: str) -> list[Entry] | None:
    if "\r" in text or "\0" in text:
        return None
    entries: list[Entry] = []
    section = None
    for block in text.strip("\n").split("\n\n"):
        if block in _HEADINGS:
            section = _HEADINGS[block]
        elif section is None and _PREAMBLE.fullmatch(block):
            continue
        elif section and (found := _block(section, block)) is not None:
            entries += found
        else:
            return None
    return entries


def _block(section: Section, block: str) -> list[Entry] | None:
    lines = block.split("\n")
    if section is Section.DECISIONS and lines[:2] == TABLE_HEAD:
        rows = [_CELL_BORDER.split(line) if "\\" in line else line.split("|") for line in lines[2:]]
        if all(len(row) == len(COLUMNS) + 2 and row[0] == row[-1] == "" for row in rows):
            return [_decision(row[1:-1]) for row in rows]
    elif all(map(_BULLET.match, lines)):
        return [bullet_entry(section, " ".join(line[2:].split())) for line in lines]
    return None


def _decision(row: list[str]) -> Entry:
    text, rationale, source = (
        "" if cell.strip() == EMPTY_CELL else cell.replace(r"\|", "|") for cell in row
    )
    return Entry(section=Section.DECISIONS, text=text, rationale=rationale, source=source)
