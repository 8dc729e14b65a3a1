from tests.knowledge.consolidation.merging.cast import (
    bullet,
    decision,
    files,
    found,
    merged,
    result,
)

MOVE = decision("max_tries moved from UserConfig to TeamConfig")
TRAP = bullet("Tokens expire. Check the clock; Use moment (it knows zones)", "Pitfalls", "Skew")
NO_MOMENT = decision("Temporal over moment")


def test_a_move_replaces_the_entry_that_gives_the_old_place():
    texts = files(auth=[decision("max_tries is a field on UserConfig", source="phase 1")])

    assert result([found(MOVE)], texts)["auth"] == [MOVE]


def test_a_move_asks_about_an_entry_that_places_other_things_too():
    old = decision("max_tries and lock_time are fields on UserConfig", source="phase 1")

    [revision] = merged([found(MOVE)], files(auth=[old])).revisions

    assert (revision.before, revision.rival) == (None, old)


def test_a_new_pitfall_loses_only_the_advice_that_its_phase_overturned():
    entries = result([found(TRAP, kind="research"), found(NO_MOMENT)])["auth"]

    assert [each.text for each in entries] == [NO_MOMENT.text, "Tokens expire. Check the clock"]


def test_a_decision_asks_about_a_published_pitfall_that_advises_otherwise():
    [revision] = merged([found(NO_MOMENT)], files(auth=[TRAP])).revisions

    assert revision.rival == TRAP


def test_an_aside_for_emphasis_makes_no_second_entry():
    full = decision("Double warning for expired sessions: banner and sound")
    echo = bullet("Double warnings for expired sessions (not just log lines)")

    assert result([found(full), found(echo)])["auth"] == [full]


def test_two_reports_of_one_bug_become_one_pitfall():
    cause = "UserList.load() reads user_ids from cache.keys, skipping db.users"
    first = bullet(f"{cause} entirely", "Pitfalls", "Missing rows")
    second = bullet(f"{cause} until a restart", "Pitfalls", "Newcomers invisible")

    assert len(result([found(first), found(second, plan=2)])["auth"]) == 1


def test_general_cues_outweigh_the_words_that_a_file_shares():
    texts = files(
        frontend=[bullet(f"Invoice totals show in panel{n}") for n in range(9)],
        database=[bullet("Rows are soft deleted")],
    )
    stored = decision("A schema migration backfills invoice totals")
    shown = decision("Deleted rows get wider spacing and a muted font")

    entries = result([found(stored, ""), found(shown, "")], texts)

    assert stored in entries["database"]
    assert shown in entries["frontend"]


def test_a_summary_line_names_modules_and_quotes_nothing():
    paths = [bullet("Guards", "Key Files", path) for path in ("src/jwt.py", "tests/test_jwt.py")]

    outcome = merged([found(each) for each in [NO_MOMENT, *paths]])

    assert outcome.summaries == {"auth": "Covers auth, with code in `jwt.py`."}
