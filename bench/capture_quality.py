"""Score the offline engine's docs against labelled transcripts.

    python -m bench.capture_quality DATA [--docs FOLDER]

DATA holds labels.json and transcripts/. The targets are for captures with a hint.
"""

import argparse
import datetime
import json
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.support.measuring import exit_status
from knowledge.capture.agents.contract import AgentFailed, NothingSolved, PreventionBrief, Solution
from knowledge.capture.agents.offline.engine import OfflineEngine
from knowledge.capture.drafts import assemble_draft, render_doc
from knowledge.capture.transcripts.excerpt import select_excerpt
from knowledge.capture.transcripts.reading import read_transcript

CATEGORIES = [
    "build-errors",
    "code-quality",
    "integration-issues",
    "logic-errors",
    "security-issues",
    "workflow",
]
SECTION_OF = {
    "symptom": "problem",
    "failed_attempts": "problem",
    "root_cause": "root_cause",
    "fix": "fix",
    "files": "fix",
}


@dataclass
class Capture:
    text: str  # The doc, or why there is none.
    solution: Solution | None = None
    category: str = ""


@dataclass
class Score:
    verdict_right: bool
    facts: int = 0
    missing: list[str] = field(default_factory=list)
    category_right: bool | None = None
    lines: int = 0


def capture(data: bytes, hint: str) -> Capture:
    engine = OfflineEngine()
    excerpt = select_excerpt(read_transcript(data), hint)
    try:
        analysis, solution = engine.analyze(excerpt, hint), engine.extract(excerpt, hint)
    except NothingSolved as reason:
        return Capture(f"Nothing solved: {reason}\n")
    try:
        category = engine.classify(analysis.description, CATEGORIES, hint).category
    except AgentFailed:
        category = ""
    prevention = engine.prevent(PreventionBrief.of(analysis, solution), hint)
    draft = assemble_draft(
        analysis, solution, prevention, [], datetime.datetime.now(datetime.UTC).date()
    )
    return Capture(render_doc(draft, category), solution, category)


def score(result: Capture, label: dict[str, Any]) -> Score:
    """A solved problem that got no doc misses all its facts and its category."""
    verdict_right = (result.solution is not None) == label["solved"]
    if not label["solved"]:
        return Score(verdict_right)
    facts = [(fact, section) for key, section in SECTION_OF.items() for fact in label[key]]
    missing = [
        fact
        for fact, section in facts
        if not result.solution
        or fact.lower() not in getattr(result.solution, section).markdown.lower()
    ]
    acceptable = [label["category"], *label["category_alternatives"]]
    return Score(
        verdict_right, len(facts), missing, result.category in acceptable, result.text.count("\n")
    )


def evaluate(data: Path, docs: Path | None, *, hinted: bool) -> dict[str, bool]:
    mode = "with hint" if hinted else "without hint"
    print(f"\n{mode}")
    scores = []
    for name, label in json.loads((data / "labels.json").read_text()).items():
        started = time.perf_counter()
        result = capture(
            (data / "transcripts" / name).read_bytes(), label["hint"] if hinted else ""
        )
        seconds = time.perf_counter() - started
        scores.append(one := score(result, label))
        print(
            f"  {name:36} verdict {'right' if one.verdict_right else 'WRONG'}"
            f"  facts {one.facts - len(one.missing):2}/{one.facts:<2} {one.lines:3} lines "
            f"{seconds:.2f} s"
            f"  {result.category}{' (WRONG)' * (one.category_right is False)} {one.missing or ''}"
        )
        if docs:
            docs.mkdir(parents=True, exist_ok=True)
            (docs / f"{Path(name).stem}{'' if hinted else '.no-hint'}.md").write_text(result.text)
    return report(scores)


def report(scores: list[Score]) -> dict[str, bool]:
    facts = sum(one.facts for one in scores)
    found = facts - sum(len(one.missing) for one in scores)
    verdicts = sum(one.verdict_right for one in scores)
    categories = [one.category_right for one in scores if one.category_right is not None]
    longest = max(one.lines for one in scores)
    print(
        f"  total: facts {found}/{facts} ({found / max(facts, 1):.0%}), verdicts "
        f"{verdicts}/{len(scores)},"
        f" categories {sum(categories)}/{len(categories)}, longest doc {longest} lines"
    )
    return {
        "85% of the facts": found >= 0.85 * facts,
        "11 of 12 verdicts": verdicts * 12 >= len(scores) * 11,
        "75% of the categories": sum(categories) >= 0.75 * len(categories),
        "150 lines at most": longest <= 150,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--docs", type=Path, help="write each doc here, to be read")
    arguments = parser.parse_args()
    targets = evaluate(arguments.data, arguments.docs, hinted=True)
    evaluate(arguments.data, arguments.docs, hinted=False)
    return exit_status(targets)


if __name__ == "__main__":
    sys.exit(main())
