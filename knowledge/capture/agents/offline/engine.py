"""The five agents, run with rules and ranking."""

import re
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel

from knowledge.capture.agents.contract import (
    Analysis,
    Candidate,
    Classification,
    Prevention,
    PreventionBrief,
    ProblemSummary,
    Relations,
    Solution,
)
from knowledge.capture.agents.offline import category, prevention, related
from knowledge.capture.agents.offline.evidence.choice import find_solved_problem
from knowledge.capture.agents.offline.language.markup import relative_paths
from knowledge.capture.agents.offline.sections.answers import write_analysis, write_solution
from knowledge.capture.transcripts.conversation import Conversation

Answer = TypeVar("Answer", bound=BaseModel)


class OfflineEngine:
    """`analyze` and `extract` both raise NothingSolved when there is nothing to document."""

    def analyze(self, excerpt: Conversation, hint: str) -> Analysis:
        return _portable(write_analysis(find_solved_problem(excerpt, hint), hint), excerpt)

    def extract(self, excerpt: Conversation, hint: str) -> Solution:
        return _portable(write_solution(find_solved_problem(excerpt, hint)), excerpt)

    def relate(
        self, summary: ProblemSummary, candidates: Sequence[Candidate], hint: str
    ) -> Relations:
        return related.relate(summary, candidates)

    def prevent(self, brief: PreventionBrief, hint: str) -> Prevention:
        return prevention.plan_prevention(brief)

    def classify(self, description: str, categories: Sequence[str], hint: str) -> Classification:
        return category.classify(description, categories, hint)


def _portable(answer: Answer, excerpt: Conversation) -> Answer:
    """The answer with no path that only means something on its writer's machine."""
    known = list({e.path for e in excerpt.entries() if e.path and not re.match(r"/|\w:", e.path)})

    def rewrite(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rewrite(item) for key, item in value.items()}
        if isinstance(value, list):
            return [rewrite(item) for item in value]
        return relative_paths(value, known) if isinstance(value, str) else value

    return answer.model_validate(rewrite(answer.model_dump()))
