"""The search model and the language model, judged by how their last uses went."""

from collections.abc import Iterator

from django.conf import settings
from django.db.models import Count, Q, Sum
from pydantic import BaseModel

from core.jobs.models import Job, Step
from core.llm.client import LanguageModel
from core.search import embedder
from core.search.models import ModelFailure
from hardwon.status.findings import Finding, State, first_line
from hardwon.status.probes import Probe
from hardwon.status.scope import Scope

JOBS_JUDGED = 3
JOBS_SEARCHED = 50
TEST_SECONDS = 20
MODEL_REMEDY = (
    "Check HARDWON_MODEL, and the provider’s key and base URL on the workers. Then test it on the "
    "status page or with `hardwon manage doctor --test-model`, and run the failed jobs again."
)


class Readiness(BaseModel):
    ready: bool


def check_search_model(scope: Scope) -> Iterator[Finding]:
    if not settings.SEARCH_BY_MEANING:
        remedy = "To search by meaning too, unset HARDWON_SEARCH_BY_MEANING."
        yield Finding(State.OFF, "Search goes by words alone.", remedy)
    elif failure := ModelFailure.objects.filter(model=embedder.MODEL_ID).first():
        yield Finding(
            State.WARNING,
            "The model cannot be had, so search goes by words alone.",
            f"Let the worker reach huggingface.co, or put {embedder.REPOSITORY} in its HF_HOME. "
            "It tries again every ten minutes.",
            first_line(failure.error),
        )
    elif embedder.is_downloaded():
        yield Finding(State.OK, f"{embedder.REPOSITORY} is downloaded.")
    else:
        yield Finding(State.OFF, "Not downloaded to this host yet. It is when first needed.")


def check_language_model(scope: Scope) -> Iterator[Finding]:
    """Spends no tokens."""
    if not (model := settings.LANGUAGE_MODEL):
        remedy = "To use a language model, set HARDWON_MODEL."
        yield Finding(State.OFF, "The offline engine does the work.", remedy)
    elif not (jobs := _last_jobs_of(model)):
        yield Finding(State.OFF, f"{model} is set, and no job has used it yet.")
    elif jobs[0][1]:
        yield Finding(State.OK, f"{model} answered the last job that asked it.")
    else:
        # A step can fail for other causes, but hardly in job after job.
        is_lasting = len(jobs) == JOBS_JUDGED and not any(tokens for _, tokens in jobs)
        which = f"{JOBS_JUDGED} jobs" if is_lasting else "job"
        step = Step.objects.filter(job=jobs[0][0], status=Step.Status.FAILED).first()
        yield Finding(
            State.FAULT if is_lasting else State.WARNING,
            f"The last {which} got no answer from {model}.",
            MODEL_REMEDY,
            step.detail if step else "",
        )


def try_language_model() -> Finding:
    """Asks one short question, from this process."""
    if not (name := settings.LANGUAGE_MODEL):
        return Finding(State.FAULT, "There is no language model to test.", "Set HARDWON_MODEL.")

    def ask() -> None:
        model = LanguageModel(name, timeout=TEST_SECONDS)
        model.ask("This is a test of the connection.", "Answer that you are ready.", Readiness)

    if problem := Probe("language model", ask, seconds=TEST_SECONDS).problem():
        remedy = "Check HARDWON_MODEL, and the provider’s key and base URL on this host."
        return Finding(State.FAULT, f"{name} failed the test.", remedy, problem)
    return Finding(State.OK, f"{name} answered the test.")


def _last_jobs_of(model: str) -> list[tuple[int, int]]:
    """Those that were answered or had a failure, newest first, each with its tokens."""
    ended = Job.objects.filter(engine=model, finished_at__isnull=False).order_by("-finished_at")
    jobs = Job.objects.filter(pk__in=ended.values("pk")[:JOBS_SEARCHED]).annotate(
        tokens=Sum("steps__input_tokens"),
        failures=Count("steps", filter=Q(steps__status=Step.Status.FAILED)),
    )
    telling = jobs.filter(Q(tokens__gt=0) | Q(failures__gt=0)).order_by("-finished_at")
    return list(telling.values_list("pk", "tokens")[:JOBS_JUDGED])
