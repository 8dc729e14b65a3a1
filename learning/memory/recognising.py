"""Lets an imported learning recognise its error."""

import json
from collections.abc import Mapping

from core.projects.models import Project
from learning.errors.grouping import SIGNED_FIELDS
from learning.errors.models import Variant
from learning.errors.reports import make_report
from learning.learnings.models import Learning, Relation
from learning.learnings.signals import variants_added
from learning.memory.exporting import MAX_SAMPLES
from learning.memory.graph import Json
from learning.memory.observations import Reading

SAMPLE_KEYS = ("message", "type", "context", "fingerprint")


def draft_variants(learning: Learning, reading: Reading) -> list[Variant]:
    """Signs its samples or, in an entity from elsewhere, its `Error:` observations."""
    if learning.kind != Learning.Kind.IMPORTED:
        return []
    samples = [sample for text in reading.said["Sample"] if (sample := _read_sample(text))] or [
        # A client may or may not send the type with it.
        {"message": message, "type": type, "context": reading.one("Context")}
        for message in reading.said["Error"]
        for type in dict.fromkeys(["", learning.error_type])
    ]
    reports = [make_report(**sample) for sample in samples[: 2 * MAX_SAMPLES]]
    if reports:
        learning.category = learning.category or reports[0].signature.category
    return [
        Variant(
            sample={key: getattr(report, key) for key in SAMPLE_KEYS},
            **{name: getattr(report.signature, name) for name in SIGNED_FIELDS},
        )
        for report in reports
    ]


def save_variants(
    project: Project, drafts: Mapping[str, list[Variant]], ids: dict[str, int]
) -> None:
    """An error that the project knows stays with its learning, to which the import is related."""
    digests = {variant.digest for variants in drafts.values() for variant in variants}
    known = project.variants.filter(digest__in=digests).order_by("-pk")
    owners = dict(known.values_list("digest", "learning"))
    fresh, relations = [], []
    for name, variants in drafts.items():
        others = {owners[variant.digest] for variant in variants if variant.digest in owners}
        relations += [
            Relation(source_id=ids[name], target_id=pk, kind=Relation.Kind.RELATED, similarity=1)
            for pk in others
        ]
        for variant in variants:
            if not others and variant.digest not in owners:
                variant.project, variant.learning_id = project, ids[name]
                owners[variant.digest] = ids[name]
                fresh.append(variant)
    Variant.objects.bulk_create(fresh)
    variants_added.send(Variant, project=project, variants=fresh)
    Relation.objects.bulk_create(relations, ignore_conflicts=True)


def _read_sample(text: str) -> Json | None:
    """None for a `Sample:` that is someone's prose."""
    try:
        sample = {"type": "", "context": "", "fingerprint": [], **json.loads(text)}
    except (ValueError, TypeError, RecursionError):
        return None
    match sample:
        case {"message": str(), "type": str(), "context": str(), "fingerprint": list(parts)}:
            return {key: sample[key] for key in SAMPLE_KEYS} | {"fingerprint": [*map(str, parts)]}
    return None
