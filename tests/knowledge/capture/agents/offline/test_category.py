import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.capture.agents.contract import AgentFailed
from knowledge.capture.agents.offline.category import classify, slugify

SIX = [
    "build-errors",
    "code-quality",
    "integration-issues",
    "logic-errors",
    "security-issues",
    "workflow",
]


@pytest.mark.parametrize(
    ("description", "category"),
    [
        ("The app does not compile. A dependency is missing.", "build-errors"),
        ("The linter reports unused code.", "code-quality"),
        ("The payment API rejects the webhook.", "integration-issues"),
        ("Totals are wrong. The loop is off by one.", "logic-errors"),
        ("Search allows SQL injection.", "security-issues"),
        ("git rebase drops commits in a worktree.", "workflow"),
    ],
)
def test_telling_words_choose_the_category(description, category):
    assert classify(description, SIX, "").category == category


def test_a_category_of_the_project_wins_only_when_it_is_named():
    categories = [*SIX, "database-issues"]

    assert (
        classify("The database refuses connections.", categories, "").category == "database-issues"
    )
    assert classify("The linter reports unused code.", categories, "").category == "code-quality"


def test_it_fails_without_evidence():
    with pytest.raises(AgentFailed, match="Nothing in the problem's description"):
        classify("Something is odd.", SIX, "")


def test_the_slug_names_the_problem_not_its_cause():
    assert (
        classify("Totals are wrong for guests. The loop stops early.", SIX, "").slug
        == "totals-wrong-guests"
    )


@given(st.text())
def test_a_slug_is_whole_lower_case_words_within_the_limit(text):
    slug = slugify(text)

    assert len(slug) <= 50
    assert re.fullmatch(r"(?:[a-z0-9]+(?:-[a-z0-9]+)*)?", slug)
