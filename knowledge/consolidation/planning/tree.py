"""The phases and notes of a `.planning` folder, from the paths of its files alone."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from knowledge.consolidation.contract import Kind
from knowledge.subsystems.entries import PLANNING_DIR

_NUMBERED = re.compile(r"(?:phase[-_ ]?)?(\d{1,9}(?:\.\d{1,9})*[a-z]?)(?:[-_ ]+(.*))?", re.I)
_KINDS = {
    r"SUMMARY(?:-\w+)?": Kind.SUMMARY,
    r"PLAN(?:-\d+)?": Kind.PLAN,
    "CONTEXT": Kind.CONTEXT,
    "RESEARCH": Kind.RESEARCH,
    "DESIGN|UI-SPEC": Kind.DESIGN,
    "UAT(?:-ISSUES)?": Kind.UAT,
    "VERIFICATION": Kind.VERIFICATION,
    "EXECUTION-ORDER": Kind.EXECUTION_ORDER,
}
# What was planned, then what was done: later artifacts outrank earlier ones.
_ORDER = [Kind.RESEARCH, Kind.CONTEXT, Kind.DESIGN, Kind.PLAN, Kind.SUMMARY]


class UnknownPhase(Exception):
    """The message lists the candidates."""


@dataclass(frozen=True)
class File:
    path: str
    kind: Kind
    source: str


@dataclass(frozen=True)
class Phase:
    folder: str
    number: str  # With no leading zeros.
    name: str
    milestone: str  # Empty for a live phase.
    files: tuple[File, ...]

    @property
    def key(self) -> str:
        """Names it and no other: the folder's name, behind its milestone's if it is archived."""
        return "/".join(filter(None, [self.milestone, PurePosixPath(self.folder).name]))

    @property
    def source(self) -> str:
        return f"{self.milestone} phase {self.number}".strip()

    def paths(self, *kinds: Kind) -> list[str]:
        return [file.path for file in self.files if file.kind in kinds]

    @property
    def unfinished_plans(self) -> list[str]:
        """Those with no summary of their own, and none for the whole phase."""
        plans = {path: _plan_id(path) for path in self.paths(Kind.PLAN)}
        done = {_plan_id(path) for path in self.paths(Kind.SUMMARY)}
        whole_phase = {(), (self.number,)}
        # A phase's one summary speaks for its first and only plan. A later plan may be the one
        # left over from an earlier consolidation.
        match [*plans.values()]:
            case [()] if done:
                return []
            case [only] if only in {*whole_phase, (self.number, "1")} and done & whole_phase:
                return []
        return [path for path, plan in plans.items() if plan not in done]

    @property
    def is_ready(self) -> bool:
        return bool(self.paths(Kind.SUMMARY)) and not self.unfinished_plans


@dataclass(frozen=True)
class Tree:
    phases: list[Phase]  # In the order that they were worked on.
    notes: list[File]  # Debug notes, quick summaries and older knowledge files.

    def phase(self, asked: str) -> Phase:
        """By key, folder name, number or name."""
        wanted = re.sub(r"^phase[ -]*", "", asked.strip().replace("\\", "/").strip("/").lower())
        tests = (
            lambda phase: wanted in (phase.key.lower(), phase.folder.lower()),
            lambda phase: wanted == PurePosixPath(phase.folder).name.lower(),
            lambda phase: (
                _plain(wanted) in (phase.number, f"{phase.milestone.lower()}/{phase.number}")
            ),
            lambda phase: wanted.replace("-", " ") == phase.name.lower(),
        )
        found = next(filter(None, ([*filter(test, self.phases)] for test in tests)), [])
        if len(found) == 1:
            return found[0]
        if found:
            raise UnknownPhase(f"“{asked}” could be any of: {_keys(found)}.")
        if not self.phases:
            raise UnknownPhase(f"There is no phase “{asked}”: {PLANNING_DIR}/ holds no phases.")
        raise UnknownPhase(f"There is no phase “{asked}”. The phases are: {_keys(self.phases)}.")


def read_tree(paths: Iterable[str]) -> Tree:
    """`paths` are the Markdown files under `.planning`, relative to the workspace."""
    folders: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    notes: list[File] = []
    for path in sorted(paths, key=_natural):
        match [part.lower() for part in PurePosixPath(path).parts[1:-1]]:
            case ["phases", _]:
                folders[str(PurePosixPath(path).parent), ""].append(path)
            case ["milestones", _, _] | ["milestones", _, "phases", _]:
                milestone = PurePosixPath(path).parts[2].removesuffix("-phases")
                folders[str(PurePosixPath(path).parent), milestone].append(path)
            case where:
                notes += filter(None, [_note(path, where)])
    phases = [phase for key, files in folders.items() if (phase := _phase(*key, files))]
    phases.sort(
        key=lambda each: (not each.milestone, _natural(each.milestone), _natural(each.number))
    )
    return Tree(phases, notes)


def _phase(folder: str, milestone: str, paths: list[str]) -> Phase | None:
    if not (match := _NUMBERED.fullmatch(PurePosixPath(folder).name)):
        return None
    number, name = _plain(match[1].lower()), re.sub("[-_]+", " ", match[2] or "")
    source = f"{milestone} phase {number}".strip()
    files = [File(path, kind, source) for path in paths if (kind := _kind(path))]
    files.sort(key=lambda file: _ORDER.index(file.kind) if file.kind in _ORDER else len(_ORDER))
    return Phase(folder, number, name, milestone, tuple(files))


def _note(path: str, folders: list[str]) -> File | None:
    name = _stem(path)
    match folders:
        case ["debug", *_]:
            return File(path, Kind.DEBUG, "debug")
        case [("quick" | "adhoc") as sort, *inner] if _kind(path) is Kind.SUMMARY:
            number = re.match(r"[\d-]*", inner[0] if inner else name)
            return File(path, Kind.QUICK, f"{sort} {number[0] if number else ''}".strip(" -"))
        case ["milestones", milestone] if name == "PHASE-SUMMARIES":
            return File(path, Kind.SUMMARY, milestone)
        case [] | ["milestones"] | ["milestones", _] if name.endswith(("DECISIONS", "LEARNINGS")):
            kind = Kind.DECISIONS if name.endswith("DECISIONS") else Kind.LEARNINGS
            return File(path, kind, PurePosixPath(path).name)
    return None


def _kind(path: str) -> Kind | None:
    name = _stem(path)
    for ending, kind in _KINDS.items():
        # A plan gets deleted, so `MIGRATION-PLAN.md` must not pass for one.
        start = r"(?:\d[\w.]*-(?:\d\w*-(?:.*-)?)?)?" if kind is Kind.PLAN else "(?:.*-)?"
        if re.fullmatch(f"{start}(?:{ending})", name):
            return kind
    return None


def _plan_id(path: str) -> tuple[str, ...]:
    return tuple(_plain(part) for part in _stem(path).split("-") if part not in ("PLAN", "SUMMARY"))


def _stem(path: str) -> str:
    return re.sub(r"\.(MD|MARKDOWN)$", "", PurePosixPath(path).name.upper()).replace("_", "-")


def _plain(number: str) -> str:
    return re.sub(r"(?<![\d.])0+(?=\d)", "", number)


def _natural(text: str) -> list[tuple[int, str]]:
    return [(int(digits or 0), rest) for digits, rest in re.findall(r"(\d{0,18})(\D*)", text)]


def _keys(phases: list[Phase]) -> str:
    return ", ".join(phase.key for phase in phases)
