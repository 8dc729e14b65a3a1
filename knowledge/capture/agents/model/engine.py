"""The five agents, answered by a language model. A failure is reported, never papered over."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel

from core.llm.client import LanguageModel, ModelFailed
from core.llm.clipping import clip
from core.llm.fence import fence
from knowledge.capture.agents.contract import (
    AgentFailed,
    Analysis,
    Candidate,
    Classification,
    NothingSolved,
    Prevention,
    PreventionBrief,
    ProblemSummary,
    Relations,
    Solution,
)
from knowledge.capture.agents.model import answers, prompts, schemas
from knowledge.capture.agents.model.excerpt import EXCERPT_CHARS, render_excerpt
from knowledge.capture.transcripts.conversation import Conversation

T = TypeVar("T", bound=BaseModel)

HINT_CHARS = 2_000
CANDIDATE_CHARS = 3_000


class ModelEngine:
    def __init__(self, model: LanguageModel, *, excerpt_chars: int = EXCERPT_CHARS) -> None:
        self.model = model
        self.excerpt_chars = excerpt_chars

    def analyze(self, excerpt: Conversation, hint: str) -> Analysis:
        analysis = self._ask(prompts.ANALYZE, Analysis, hint, self._fenced(excerpt))
        return answers.checked_analysis(analysis, excerpt)

    def extract(self, excerpt: Conversation, hint: str) -> Solution:
        extraction = self._ask(prompts.EXTRACT, schemas.Extraction, hint, self._fenced(excerpt))
        if not extraction.solved or extraction.solution is None:
            raise NothingSolved(extraction.outcome.strip() or "No fix was applied and kept.")
        return answers.checked_solution(extraction.solution, excerpt)

    def relate(
        self, summary: ProblemSummary, candidates: Sequence[Candidate], hint: str
    ) -> Relations:
        if not candidates:
            return Relations(relations=[])
        blocks = [fence(summary.model_dump_json(indent=1), "problem-summary")]
        for index, found in enumerate(candidates):
            text = f"{found.kind} {found.path}: {found.title}\n{found.text}"
            blocks.append(fence(clip(text, CANDIDATE_CHARS), f"candidate-{index}"))
        relations = self._ask(prompts.RELATE, Relations, hint, *blocks)
        return answers.checked_relations(relations, len(candidates))

    def prevent(self, brief: PreventionBrief, hint: str) -> Prevention:
        findings = fence(brief.model_dump_json(indent=1), "findings")
        prevention = self._ask(prompts.PREVENT, schemas.Prevention, hint, findings)
        return answers.checked_prevention(prevention)

    def classify(self, description: str, categories: Sequence[str], hint: str) -> Classification:
        blocks = fence("\n".join(categories), "categories"), fence(description, "description")
        answer = self._ask(
            prompts.CLASSIFY, schemas.classification_among(categories), hint, *blocks
        )
        answers.require(category=answer.category, slug=answer.slug)
        return Classification(category=answer.category, slug=answer.slug)

    def _fenced(self, excerpt: Conversation) -> str:
        return fence(render_excerpt(excerpt, self.excerpt_chars))

    def _ask(self, prompt: prompts.Prompt, schema: type[T], hint: str, *blocks: str) -> T:
        hints = [fence(clip(hint, HINT_CHARS), "hint")] if hint.strip() else []
        message = "\n\n".join([*blocks, *hints, prompt.task])
        try:
            return self.model.ask(prompt.instructions, message, schema, prompt.limits)
        except ModelFailed as failure:
            raise AgentFailed(str(failure)) from failure
