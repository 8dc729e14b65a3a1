import json

import pytest

AUTH = "# auth\n\n> Sessions and tokens.\n"


@pytest.fixture
def planning(connected):
    folder = connected.workspace / ".planning"
    (folder / "knowledge").mkdir(parents=True)
    (folder / "knowledge/auth.md").write_text(AUTH)
    return folder


def test_load_prints_the_markdown_that_fits_or_nothing(hardwon, planning):
    unrelated = hardwon("knowledge", "load", "sourdough")

    assert (unrelated.exit_code, unrelated.output) == (0, "")
    assert AUTH in hardwon("knowledge", "load", "expire", "sessions").stdout


def test_load_needs_to_know_the_work(hardwon):
    assert hardwon("knowledge", "load", "--phase", "").exit_code == 2


def test_an_approved_rename_shows_in_the_list(hardwon, planning):
    proposal = json.loads(hardwon("knowledge", "rename", "auth", "identity", "--json").stdout)
    hardwon("review", proposal["id"], "--approve")

    assert hardwon("knowledge", "list").stdout == "identity  Sessions and tokens.\n"


def test_cleanup_names_a_phase_that_is_not_consolidated(hardwon, planning):
    (planning / "phases/01-login").mkdir(parents=True)
    (planning / "phases/01-login/01-01-SUMMARY.md").write_text("# Login\n")

    result = hardwon("knowledge", "cleanup")

    assert result.exit_code == 1
    assert "01-login" in result.stderr
