"""Turns the free text that summaries give as their subsystem into a few lasting names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from knowledge.consolidation.contract import MAX_SUBSYSTEMS, Finding
from knowledge.consolidation.merging.lexicon import DOCS, TESTING, family_of, is_mentioned
from knowledge.consolidation.merging.words import parts_of, share, terms_of
from knowledge.subsystems.entries import Section, subsystem_name

FALLBACK = "general"
NEW_NAMES_PER_PHASE = 3
# Past this many, a name has to be in use more than once, to leave room for later phases.
ROOMY = 7

_SEPARATOR = re.compile(r"[,;/+&|]| and ")
_ASIDE = re.compile(r"\([^()]*\)|\bn/a\b", re.I)
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_NOTHING = frozenset(
    """none null na tbd unknown misc other general all various multiple cross-cutting readme
    integration polish cleanup refactor refactoring bugfix fix fixes foundation setup gap-closure
    tdd""".split()  # noqa: SIM905
)
_PADDING = frozenset(["layer", "module", "system", "subsystem", "engine", "the", "core"])


def names_in(value: str) -> list[str]:
    names = []
    for part in _SEPARATOR.split(_ASIDE.sub(" ", value)):
        words = subsystem_name(_HUMP.sub(" ", part)).split("-")
        name = "-".join([word for word in words if word not in _PADDING][:3] or words)
        if name and name not in _NOTHING and not name.isdigit():
            names.append(name)
    return names


def synonym(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that means the same, or that `name` is a part of."""
    terms, family = terms_of(name), family_of(name)

    def closeness(other: str) -> tuple[bool, bool, bool, bool]:
        others = terms_of(other)
        return (
            other.replace("-", "") == name.replace("-", "") or bool(terms and terms == others),
            bool(family and other in family.names),
            bool(others and others < terms),
            bool(terms and terms < others),
        )

    best = max(names, key=closeness, default=None)
    return best if best and any(closeness(best)) else None


def resolved(values: Iterable[str], names: Sequence[str]) -> list[str]:
    found: list[str | None] = []
    for value in values:
        whole = subsystem_name(value)
        found += [whole] if whole in names else [synonym(n, names) for n in names_in(value)]
    return [name for name in dict.fromkeys(found) if name]


def new_names(
    findings: Sequence[Finding],
    *,
    known: Sequence[str],
    key_files: frozenset[str],
    values: Sequence[str],
    is_configured: bool,
) -> list[str]:
    """`key_files` are the paths that the knowledge files already list."""
    wanted = _wanted(findings, known)
    elsewhere = Counter(name for value in values for name in names_in(value))
    uses: Counter[str] = Counter()
    for name, group in wanted.items():
        uses[name] = len({finding.passage.path for finding in group})
        uses[name] += sum(count for other, count in elsewhere.items() if synonym(other, [name]))
    limit = NEW_NAMES_PER_PHASE * len({finding.source for finding in findings}) + (not known)
    chosen: list[str] = []
    for name in sorted(wanted, key=lambda n: (_is_activity(n), -uses[n], -len(wanted[n]), n)):
        count = len(known) + len(chosen)
        needed = 3 if _is_activity(name) and count else 2 if count >= ROOMY else 1
        if count >= MAX_SUBSYSTEMS or len(chosen) >= limit or uses[name] < needed:
            continue
        if not (is_configured and _fits(wanted[name], known, key_files)):
            chosen.append(name)
    return chosen or _from_topics(findings, known, key_files, is_configured=is_configured)


def _wanted(findings: Sequence[Finding], known: Sequence[str]) -> dict[str, list[Finding]]:
    """The names that no known one stands for, with synonyms merged into the plainest."""
    by_hint: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        for hint in finding.hints:
            by_hint[hint].append(finding)
    by_name: defaultdict[str, list[Finding]] = defaultdict(list)
    for hint, group in by_hint.items():
        for name in names_in(hint) if subsystem_name(hint) not in known else ():
            if not synonym(name, known):
                by_name[_plainest(name)] += group
    merged: defaultdict[str, list[Finding]] = defaultdict(list)
    for name in sorted(by_name, key=lambda name: (name.count("-"), -len(by_name[name]), name)):
        merged[synonym(name, merged) or name] += by_name[name]
    return merged


def _plainest(name: str) -> str:
    family = family_of(name)
    if not family or name == family.names[0]:
        return name
    if family is TESTING or name.startswith("migration"):
        return family.names[0]
    return next((word for word in name.split("-") if word in family.names[:2]), name)


def _is_activity(name: str) -> bool:
    """Such a summary mostly tells of the subsystem that was tested or documented."""
    return family_of(name) in (TESTING, DOCS)


def _fits(findings: Sequence[Finding], known: Sequence[str], key_files: frozenset[str]) -> bool:
    paths = frozenset(f.entry.title for f in findings if f.entry.section is Section.KEY_FILES)
    if share(paths, key_files) > 0.5:
        return True
    said = [parts_of(finding.entry.words) for finding in findings]
    for name in known:
        cues = family.cues if (family := family_of(name)) else frozenset()
        if sum(is_mentioned(name, parts) or bool(cues & parts) for parts in said) > len(said) / 2:
            return True
    return False


def _from_topics(
    findings: Sequence[Finding],
    known: Sequence[str],
    key_files: frozenset[str],
    *,
    is_configured: bool,
) -> list[str]:
    """Where summaries name nothing, a phase is called after its folder or its commonest topic."""
    phases: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        phases[finding.source].append(finding)
    names = [*known]
    for group in phases.values():
        is_named = any(names_in(hint) for finding in group for hint in finding.hints)
        is_small = len(group) < 8 or not _folder_name(group[0])
        if names and (is_named or is_small or len(names) >= (ROOMY if is_configured else 10)):
            continue
        name = _topic(group)
        if not synonym(name, names) and not _fits(group, names, key_files):
            names.append(name)
    return names[len(known) :] or ([] if known else [FALLBACK])


def _topic(findings: Sequence[Finding]) -> str:
    tags = Counter(t for f in findings for t in f.topics if re.fullmatch(r"[a-z][a-z-]+", t))
    candidates = [_folder_name(findings[0]), *(tag for tag, _ in tags.most_common())]
    return next((_plainest(name) for each in candidates for name in names_in(each)), FALLBACK)


def _folder_name(finding: Finding) -> str:
    folder = PurePosixPath(finding.passage.path).parent
    if not folder.parent.name.endswith("phases"):
        return ""
    return re.sub(r"^(?:phase\W?)?[\d.]+[a-z]?\b\W*", "", folder.name.lower())
