"""Gives a project on a real server one or more of everything, so that ids exist."""

from pathlib import Path

from tests.fixtures.llkb import component, lesson, store_of
from tests.fixtures.server import ServedProject
from tests.stories import DRAFT, OTHER_DRAFT, STORY

SAMPLES = Path(__file__).with_name("samples")
FILES = {
    "MEMORY.md": "memory.md",
    "docs/solutions/logic-errors/excel.md": "doc.md",
    ".planning/config.json": "config.json",
    ".planning/ROADMAP.md": "roadmap.md",
    ".planning/knowledge/billing.md": "knowledge.md",
    ".planning/phases/01-auth/01-CONTEXT.md": "context.md",
    ".planning/phases/01-auth/01-01-PLAN.md": "context.md",
    ".planning/phases/01-auth/01-01-SUMMARY.md": "summary.md",
}
ERRORS = ["KeyError: 'sku'", "Error: connect ECONNREFUSED", "TypeError: total is undefined"]


def seed(project: ServedProject) -> None:
    def post(path: str, body: object = None) -> dict:
        return project.api.post(path, json=body).raise_for_status().json()

    for path, sample in FILES.items():
        (file := project.workspace / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes((SAMPLES / sample).read_bytes())
    project.proposal_of(post("consolidations/", {"phase": "1"}))
    project.approve(project.propose_draft(OTHER_DRAFT))
    project.propose_draft(DRAFT)
    project.finished(post("captures/", {"text": STORY}))

    told = {"role": "Developer", "task": "T-1", "context": "importing prices"}
    first, *_ = post("errors/", [{"message": message, **told} for message in ERRORS * 3])
    post("actions/", {"content": f"Applied {first['learning']['name']}.", **told})
    post("retrospectives/")
    post("llkb/store/", store_of([lesson(), lesson("L002")], [component()]).as_json())
    post("llkb/events/", {"type": "lesson", "id": "L001", "journey": "JRN-0001", "success": True})
