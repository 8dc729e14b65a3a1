"""Where a capture comes in, and goes out for good. Secrets stop here."""

import hashlib
import json
import re
from collections import Counter
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q

from core.audit.log import record_act
from core.errors import Conflict, TooLarge
from core.jobs.lifecycle import delete_jobs, start_job
from core.jobs.metering import configured_engine
from core.jobs.models import Job
from core.limits import MAX_TRANSCRIPT_BYTES, MB
from core.projects.access import Actor
from core.projects.models import Access
from core.redaction import redact
from core.review.models import Proposal
from core.text import one_line
from knowledge.capture.agents.supplied import SuppliedDraft
from knowledge.capture.lesson import secrets_warning
from knowledge.capture.models import Capture, CapturedConversation
from knowledge.capture.pipeline import CAPTURE_JOB
from knowledge.capture.transcripts.conversation import Conversation
from knowledge.capture.transcripts.excerpt import select_excerpt
from knowledge.capture.transcripts.reading import read_transcript
from knowledge.library.models import Library
from knowledge.library.naming import InvalidName, check_slug, resolve_category

# A call that reads from Hardwon, over MCP or in a shell.
_OWN_CALL = re.compile(r"mcp__hardwon__|(?:\S*/)?hardwon (?:recall|search|knowledge|learnings)\b")


def submit_transcript(
    *, actor: Actor, data: bytes, name: str = "", hint: str = "", conversation_id: str = ""
) -> Job:
    """Raises UnreadableTranscript or TooLarge. Only the redacted excerpt is stored.

    A `conversation_id` is captured once, whatever became of it: a repeat gets the first job.
    """
    actor.require(Access.CONTRIBUTOR)
    if first := _first_job(actor, conversation_id):
        return first
    if len(data) > MAX_TRANSCRIPT_BYTES:
        raise TooLarge(f"A transcript may be at most {MAX_TRANSCRIPT_BYTES // MB} MB.")
    hint, hint_secrets = redact(one_line(hint))
    conversation = read_transcript(data)
    _forget_own_answers(conversation)
    # Before anything is cut: half a private key no longer looks like one.
    secrets = _redact_entries(conversation)
    excerpt = select_excerpt(conversation, hint)
    removed = hint_secrets + sum(secrets[entry.id] for entry in excerpt.entries())
    stored = excerpt.model_dump(mode="json", exclude_defaults=True)
    return _start(
        Capture(
            source_name=redact(one_line(name)).text[:255],
            hint=hint,
            excerpt=stored,
            fingerprint=_fingerprint(stored["turns"], hint),
        ),
        actor=actor,
        title=hint or redact(one_line(name)).text or "Pasted conversation",
        engine=configured_engine(actor.project),
        warnings=[*excerpt.warnings, *secrets_warning(removed)],
        conversation_id=conversation_id,
    )


def submit_draft(*, actor: Actor, draft: SuppliedDraft, hint: str = "") -> Job:
    actor.require(Access.CONTRIBUTOR)
    hint, hint_secrets = redact(one_line(hint))
    fields, secrets = _redact_fields(_with_checked_names(draft, Library.of(actor.project)))
    return _start(
        Capture(hint=hint, supplied_draft=fields, fingerprint=_fingerprint(fields, hint)),
        actor=actor,
        title=one_line(fields["title"]),
        engine=Job.SUPPLIED,
        warnings=secrets_warning(hint_secrets + secrets),
    )


@transaction.atomic
def delete_capture(capture: Capture, *, actor: Actor) -> None:
    """Deletes the excerpt, the agents' answers and the proposal. Published files stay."""
    if not capture.is_open_to(actor):
        raise PermissionDenied("Only its submitter or a reviewer can delete a capture.")
    actor.project.lock()
    proposal = Proposal.objects.filter(job=capture.job).first()
    if proposal and proposal.is_in_flight:
        raise Conflict("Its files are being written. Try again in a moment.")
    if proposal and proposal.status == Proposal.Status.PUBLISHED and not actor.can_review:
        raise PermissionDenied("It is published, so only a reviewer can delete its record.")
    # Not its title: what is deleted may be something that should never have been stored.
    record_act(actor, "deleted a capture", f"Job #{capture.job_id}")
    delete_jobs(Job.objects.filter(Q(capture=capture) | Q(advised_capture=capture)))


@transaction.atomic
def _start(
    capture: Capture,
    *,
    actor: Actor,
    title: str,
    engine: str,
    warnings: list[str],
    conversation_id: str = "",
) -> Job:
    if conversation_id:
        # Its twin may have arrived while this one was being read.
        actor.project.lock()
        if first := _first_job(actor, conversation_id):
            return first
    capture.submitter = actor.key
    capture.job = start_job(
        CAPTURE_JOB,
        project=actor.project,
        title=title,
        started_by=actor.name,
        engine=engine,
        warnings=warnings,
    )
    capture.save(force_insert=True)
    if conversation_id:
        CapturedConversation.objects.create(
            project=actor.project, conversation=conversation_id, job=capture.job
        )
    return capture.job


def _first_job(actor: Actor, conversation_id: str) -> Job | None:
    captured = CapturedConversation.objects.filter(project=actor.project)
    if not conversation_id or not (first := captured.filter(conversation=conversation_id).first()):
        return None
    if first.job is None:
        raise Conflict("This conversation was captured before, and that capture was deleted.")
    return first.job


def _forget_own_answers(conversation: Conversation) -> None:
    """What Hardwon told the agent is no new evidence. The readers drop what hooks injected."""
    for entry in conversation.entries():
        if entry.kind in ("tool", "command") and _OWN_CALL.match(entry.text):
            entry.output = ""


def _with_checked_names(draft: SuppliedDraft, library: Library) -> SuppliedDraft:
    field = "category"
    try:
        category = draft.category and resolve_category(draft.category, library.categories)
        field = "slug"
        slug = draft.slug and check_slug(draft.slug)
    except InvalidName as error:
        raise ValidationError({f"draft.{field}": str(error)}) from error
    return draft.model_copy(update={"category": category, "slug": slug})


def _redact_entries(conversation: Conversation) -> Counter[int]:
    """Redacts in place, and counts the secrets by entry."""
    secrets: Counter[int] = Counter()
    for entry in conversation.entries():
        for field in ("text", "output", "path"):
            text, count = redact(getattr(entry, field))
            if count:
                setattr(entry, field, text)
                secrets[entry.id] += count
    return secrets


def _redact_fields(draft: SuppliedDraft) -> tuple[dict[str, Any], int]:
    counts = []

    def clean(value: Any) -> Any:
        if isinstance(value, list):
            return [clean(item) for item in value]
        if isinstance(value, str):
            value, count = redact(value.replace("\r\n", "\n"))
            counts.append(count)
        return value

    return {name: clean(value) for name, value in draft}, sum(counts)


def _fingerprint(content: Any, hint: str) -> str:
    """A later reader may give another one; the comparison of problems then finds the twin."""
    return hashlib.sha256(json.dumps([content, hint.lower()], sort_keys=True).encode()).hexdigest()
