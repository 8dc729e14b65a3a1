"""Works findings into the knowledge files, as revisions that a reviewer can judge."""

from collections.abc import Callable, Mapping, Sequence

from knowledge.consolidation.contract import Finding, Outcome, Revision, Vocabulary
from knowledge.subsystems.entries import Section, subsystem_name
from knowledge.subsystems.reading import read_entries


def merge(
    findings: Sequence[Finding],
    *,
    texts: Mapping[str, str],
    configured: Sequence[str],
    values: Sequence[str] = (),
    exists: Callable[[str], bool],
) -> Outcome:
    seen = {entry for text in texts.values() for entry in read_entries(text)}
    revisions: list[Revision] = []
    for finding in findings:
        entry = finding.entry
        if entry in seen or (entry.section is Section.KEY_FILES and not exists(entry.title)):
            continue
        seen.add(entry)
        name = subsystem_name(finding.subsystem or next(iter(finding.hints), "")) or "general"
        revisions.append(
            Revision(
                id=len(revisions) + 1,
                subsystem=name,
                after=entry,
                reason=f"New in {finding.source}.",
                passage=finding.passage,
            )
        )
    names = [*dict.fromkeys([*configured, *texts, *(each.subsystem for each in revisions)])]
    vocabulary = Vocabulary(names=names, is_proposed=names != [*configured])
    return Outcome(vocabulary=vocabulary, revisions=revisions, summaries={})
