"""The five agents' names, and their answers as the job stored them."""

from typing import TypeVar

from pydantic import BaseModel

from core.jobs.models import Job, Step

T = TypeVar("T", bound=BaseModel)

ANALYZER = "context_analyzer"
EXTRACTOR = "solution_extractor"
FINDER = "related_docs_finder"
STRATEGIST = "prevention_strategist"
CLASSIFIER = "category_classifier"
AGENTS = (ANALYZER, EXTRACTOR, FINDER, STRATEGIST, CLASSIFIER)


def required_answer(job: Job, agent: str, schema: type[T]) -> T:
    return schema.model_validate(job.steps.get(name=agent).output)


def optional_answer(job: Job, agent: str, schema: type[T]) -> T | None:
    step = job.steps.get(name=agent)
    return schema.model_validate(step.output) if step.status == Step.Status.OK else None
