import random

import pytest

from knowledge.consolidation.contract import Artifact, Kind
from knowledge.consolidation.extraction.curation import size
from knowledge.consolidation.extraction.extract import extract
from knowledge.consolidation.extraction.summaries import subsystem_values
from knowledge.subsystems.entries import Section

SUMMARY = """---
subsystem: [auth, ui]
tags: [jwt, @types/jose]
key-files:
  created:
    - src/auth/login.ts
    - src/auth/login.test.ts
    - .planning/notes.md
key-decisions:
  - "D-03: jose over jsonwebtoken — it runs on the edge runtime"
  - "Remember me" lasts thirty days, as ticket #12 asked
  - decision: Sessions live in cookies
    rationale: scripts cannot read them
duration: 45min
---
# Phase 2 Plan 01: Login Summary

## Files Created/Modified
- `src/auth/login.ts` - Login endpoint (40 lines)

## Task Commits
1. **Task 1: Build the login endpoint** - `a43ef7e` (feat)

## Decisions Made
- Chose jose over jsonwebtoken because it runs on the edge

## Deviations from Plan

**1. [Rule 1 - Bug] Clock skew rejects fresh tokens**
- **Found during:** Task 2
- **Issue:** The gateway runs two seconds ahead.
- **Fix:** Allow five seconds of tolerance.
- **Committed in:** a43ef7e

## Issues Encountered
None - the plan was executed exactly as written.
"""


def artifact(kind, text, *, plan="01", phase=2):
    path = f".planning/phases/{phase}-auth/{phase}-{plan}-{kind.upper()}.md"
    return Artifact(path=path, kind=kind, source=f"phase {phase}", text=text)


def deciding(decision, **where):
    return artifact(Kind.SUMMARY, f"---\nkey-decisions:\n  - {decision}\n---\n", **where)


def said(section, *artifacts):
    entries = [each.entry for each in extract(artifacts) if each.entry.section is section]
    return [tuple(filter(None, [each.title, each.text, each.rationale])) for each in entries]


def test_invalid_frontmatter_yields_each_decision_once_with_its_reason():
    assert said(Section.DECISIONS, artifact(Kind.SUMMARY, SUMMARY)) == [
        ("jose over jsonwebtoken", "it runs on the edge runtime"),
        ('"Remember me" lasts thirty days, as ticket #12 asked',),
        ("Sessions live in cookies", "scripts cannot read them"),
    ]


def test_a_deviation_becomes_a_titled_pitfall_without_its_bookkeeping():
    assert said(Section.PITFALLS, artifact(Kind.SUMMARY, SUMMARY)) == [
        (
            "Clock skew rejects fresh tokens",
            "The gateway runs two seconds ahead. Allow five seconds of tolerance",
        )
    ]


def test_key_files_have_a_purpose_and_leave_out_tests_and_planning():
    files = said(Section.KEY_FILES, artifact(Kind.SUMMARY, SUMMARY))

    assert files == [("src/auth/login.ts", "Login endpoint")]


def test_a_finding_names_its_line_and_its_summarys_subsystems():
    finding = extract([artifact(Kind.SUMMARY, SUMMARY)])[0]

    assert "jose over" in SUMMARY.split("\n")[finding.passage.line - 1]
    assert finding.hints == ["auth", "ui"]


def test_context_gives_what_was_decided_and_not_what_was_left_open():
    text = (
        "<decisions>\n## Implementation Decisions\n### Lockout\n"
        "- **D-01:** Five failures lock\n  the account — Why: slows guessing\n"
        "### Claude's Discretion\n- The wording of the lockout message\n</decisions>\n"
        "## Deferred Ideas\n- Passkeys for every single account\n"
    )

    assert said(Section.DECISIONS, artifact(Kind.CONTEXT, text)) == [
        ("Five failures lock the account", "slows guessing")
    ]


def test_research_that_the_work_disproved_is_dropped():
    research = artifact(
        Kind.RESEARCH,
        "## Common Pitfalls\n### Pitfall 1: Slow start\n**What goes wrong:** Pages wait.\n"
        "**How to avoid:** Edge workers read the session table directly.\n",
    )
    summary = deciding("Edge workers cannot read the session table - ask the API")

    assert said(Section.PITFALLS, research)
    assert not said(Section.PITFALLS, research, summary)


def test_a_reversed_decision_stays_as_two_findings_in_order():
    first = deciding("Redis over Postgres for the session store")
    second = deciding("Postgres over Redis for the session store", plan="02")

    assert said(Section.DECISIONS, first, second) == [
        ("Redis over Postgres for the session store",),
        ("Postgres over Redis for the session store",),
    ]


def test_joined_summaries_keep_their_own_phases_and_lines():
    text = f"# Summaries\n\n## Phase 02: auth\n\n### 02-01\n\n{SUMMARY}\n## Phase 3: pay\n\n"
    text += "### 03-01\n\n---\nsubsystem: billing\ndecisions:\n  - Prices are whole cents\n---\n"
    joined = Artifact(path="PHASE-SUMMARIES.md", kind=Kind.SUMMARY, source="v1", text=text)

    first, *_, last = extract([joined])

    assert (first.entry.source, last.entry.source) == ("v1 phase 2", "v1 phase 3")
    assert text.split("\n")[last.passage.line - 1] == "  - Prices are whole cents"
    assert subsystem_values(text) == ["auth", "ui", "billing"]


def test_only_a_plan_that_was_carried_out_gives_its_approach():
    plan = artifact(Kind.PLAN, "**Approach:** Migrate in two steps because old pods stay up.")

    assert not extract([plan])
    assert said(Section.DECISIONS, plan, artifact(Kind.SUMMARY, "")) == [
        ("Migrate in two steps", "old pods stay up")
    ]


def test_a_long_phase_is_cut_to_a_seventh_and_keeps_its_key_decision():
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklm", k=7)) for _ in range(6000)]
    bullets = "\n".join(f"- {' '.join(chance.sample(words, 12))}" for _ in range(300))
    text = f"{SUMMARY}\n## Accomplishments\n{bullets}"

    entries = [finding.entry for finding in extract([artifact(Kind.SUMMARY, text)])]

    assert sum(map(size, entries)) < len(text) / 7
    assert entries[0].text == "jose over jsonwebtoken"


@pytest.mark.parametrize("kind", [Kind.CONTEXT, Kind.RESEARCH, Kind.SUMMARY, Kind.QUICK])
def test_any_jumble_gives_findings_that_point_into_it(kind):
    chance = random.Random(2)
    pieces = [
        *SUMMARY.split("\n"),
        "## Common Pitfalls",
        "```",
        "| a | b |\n|-|-|\n| | |",
        "-",
        "#",
    ]
    for _ in range(40):
        lines = [each[: chance.randint(1, 120)] for each in chance.choices(pieces, k=40)]
        text = "\n".join(["---", *lines])

        for finding in extract([artifact(kind, text)]):
            assert finding.entry.words
            assert 1 <= finding.passage.line <= text.count("\n") + 1
