import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.consolidation.merging.scanning import scan_layout
from knowledge.consolidation.revisions import revised_texts
from knowledge.subsystems.entries import Entry, Section
from knowledge.subsystems.reading import read_layout
from knowledge.subsystems.writing import TABLE_HEAD
from tests.knowledge.consolidation.merging.cast import (
    bullet,
    decision,
    files,
    found,
    merged,
    result,
)

REVERSALS = [
    ("Axios for HTTP calls", "Fetch instead of axios for HTTP calls"),
    ("jose over jsonwebtoken", "jsonwebtoken over jose"),
    ("Redis for the session store", "Replaced Redis with Postgres for the session store"),
    ("Moment for date parsing", "Switched from Moment to Luxon for date parsing"),
    ("Service worker caching", "Removed service worker caching"),
    ("Web Worker compression", "Web Worker disabled in image compression"),
    ("Access tokens expire after 15 minutes", "Access tokens expire after 60 minutes"),
    ("bcrypt cost factor 10", "bcrypt cost factor 12"),
    ("Guests can export reports", "Guests cannot export reports"),
]
NEIGHBOURS = [
    ("Redis for rate limits", "Postgres instead of Redis for the job queue"),
    ("Dropdown for language selector", "Radio buttons over dropdown for fit selector"),
    ("Upload timeout is 30s", "Download timeout is 60s"),
    ("Retry failed order webhooks with backoff", "Retry failed invoice webhooks with backoff"),
    ("Migration 34 adds an index", "Migration 35 adds an index"),
    ("WebSocket reconnects for live events", "Live events over WebSocket are JSON frames"),
    ("Redis caches product pages", "Postgres instead of Redis"),
]


@pytest.mark.parametrize(("earlier", "later"), REVERSALS)
def test_a_superseded_decision_is_replaced(earlier, later):
    old, new = decision(earlier, source="phase 1"), decision(later)

    [revision] = merged([found(new, "api")], files(auth=[old])).revisions

    assert (revision.subsystem, revision.before, revision.after) == ("auth", old, new)
    assert "phase 2" in revision.reason


@pytest.mark.parametrize(("earlier", "later"), REVERSALS)
def test_a_decision_reversed_within_a_phase_leaves_the_later(earlier, later):
    findings = [found(decision(earlier)), found(decision(later), plan=2)]

    assert result(findings) == {"auth": [decision(later)]}
    assert [r.after.text for r in merged(findings).revisions if r.is_dropped] == [earlier]


@pytest.mark.parametrize(("earlier", "later"), REVERSALS)
def test_an_older_phase_does_not_overturn_a_newer(earlier, later):
    newer = decision(later, source="phase 10")

    assert result([found(decision(earlier))], files(auth=[newer])) == {"auth": [newer]}


@pytest.mark.parametrize(("earlier", "later"), NEIGHBOURS)
def test_decisions_that_only_look_alike_both_stay(earlier, later):
    old, new = decision(earlier, source="phase 1"), decision(later)

    assert result([found(new)], files(auth=[old])) == {"auth": [old, new]}


@pytest.mark.parametrize(
    ("old", "text", "kind"),
    [
        (decision("Redis for job queues", source="phase 1"), "SQS for job queues", "summary"),
        (decision("Axios for calls", source="phase 1"), "Ky over axios for calls", "research"),
        (decision("Axios for calls", source="Maya"), "Ky over axios for calls", "summary"),
    ],
)
def test_in_doubt_it_keeps_both_and_asks(old, text, kind):
    [revision] = merged([found(decision(text), kind=kind)], files(auth=[old])).revisions

    assert (revision.before, revision.rival) == (None, old)


def test_what_was_done_outranks_what_research_predicted():
    predicted, done = decision("Yup for form validation"), decision("Zod for form validation")

    assert result([found(predicted, kind="research"), found(done)]) == {"auth": [done]}


def test_a_contradicted_bullet_is_removed_and_a_pitfall_stays():
    trap = bullet("Axios drops cookies on HTTP calls", "Pitfalls", "Axios")
    new = decision("Fetch instead of axios for HTTP calls")

    after = result([found(new)], files(auth=[bullet("Axios for HTTP calls"), trap]))

    assert after == {"auth": [new, trap]}


def test_two_tellings_become_the_one_with_a_reason():
    full = decision("Use jose rather than jsonwebtoken", "It runs on the edge")

    assert result([found(decision("jose over jsonwebtoken")), found(full)]) == {"auth": [full]}


@pytest.mark.parametrize(
    "edited", ["Refresh tokens get rotated, every 12 hours", "We rotate refresh tokens often"]
)
def test_an_entry_that_a_person_reworded_and_moved_is_left_alone(edited):
    finding = found(decision("Refresh tokens rotate every 24 hours"))

    assert merged([finding], files(security=[decision(edited)])).revisions == []


def test_key_files_follow_the_workspace():
    here, gone, never, pattern = (
        bullet("", "Key Files", path) for path in ("a.py", "b.py", "c.py", "src/*.py")
    )

    after = result([found(here), found(never)], files(auth=[gone, pattern]), exists="a.py".__eq__)

    assert after == {"auth": [pattern, here]}


def test_it_follows_an_engine_that_knows_what_is_replaced_and_where():
    old, new = decision("Passwords", source="phase 1"), decision("Magic links")

    after = result([found(new, subsystem="API", replaces=old)], files(auth=[old], api=[]))

    assert after == {"auth": [], "api": [new]}


WORDS = "redis queue token cache api ui not over removed for 10 20s | * - `a.py` 1. # \\".split()  # noqa: SIM905
phrases = st.lists(st.sampled_from([*WORDS, "instead of"]), max_size=6).map(" ".join)
sources = st.sampled_from(["phase 1", "phase 2", "v1 phase 3", "debug"])
entries = st.builds(
    Entry,
    section=st.sampled_from(Section),
    text=phrases.filter(bool),
    title=st.sampled_from(["", "", "a.py", "Cache"]),
    rationale=phrases,
    source=sources,
)
findings = st.builds(
    found,
    entries,
    st.sampled_from(["", "api", "ui, db", "none"]),
    kind=st.sampled_from(["research", "summary"]),
    plan=st.integers(1, 2),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(entries, max_size=8), st.lists(findings, max_size=12))
def test_merging_the_same_findings_again_changes_nothing(existing, findings):
    texts = files(api=existing)
    texts |= revised_texts(texts, merged(findings, texts))

    assert merged(findings, texts).revisions == []


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(entries, max_size=5), st.sampled_from(["", "- ", "| a | b | "]), phrases)
def test_scanning_a_file_agrees_with_parsing_it(existing, start, line):
    head = "\n".join(["## Decisions", "", *TABLE_HEAD, ""])
    for text in (files(api=existing)["api"], head):
        assert scan_layout(text + start + line) == read_layout(text + start + line)
