import re

import pytest

SUMMARY = "---\nsubsystem: auth\nkey-decisions:\n  - Use jose because it runs on the edge\n---\n"


def test_it_reports_a_phase_that_review_then_publishes(hardwon, connected):
    phase = connected.workspace / ".planning/phases/01-login"
    phase.mkdir(parents=True)
    (phase / "01-01-PLAN.md").write_text("# Plan\n")
    (phase / "01-01-SUMMARY.md").write_text(SUMMARY)

    proposed = hardwon("consolidate", 1).stdout
    number = re.search(r"hardwon review (\d+)", proposed)[1]
    published = hardwon("review", number, "--approve", "--keep-plans").stdout

    assert "| Subsystem | Decisions |" in proposed
    assert "Phase Consolidation Complete" in published
    assert (phase / "01-01-PLAN.md").exists()
    assert "Nothing proposed" in hardwon("consolidate", "--all").stdout
    unknown = hardwon("consolidate", 9)
    assert (unknown.exit_code, "01-login" in unknown.stderr) == (1, True)


@pytest.mark.parametrize("arguments", [[], ["1", "--all"], ["1", "--mode", "fast"]])
def test_wrong_usage_exits_2(hardwon, arguments):
    assert hardwon("consolidate", *arguments).exit_code == 2
