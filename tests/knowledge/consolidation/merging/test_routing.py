import pytest

from tests.knowledge.consolidation.merging.cast import (
    bullet,
    decision,
    files,
    found,
    merged,
    result,
)


def work(hint, plan=1, count=3, source="phase 2"):
    entries = [bullet(f"Note_{source[-1]}_{plan}_{number}") for number in range(count)]
    return [found(entry, hint, plan=plan, source=source) for entry in entries]


@pytest.mark.parametrize(
    ("hints", "names"),
    [
        (["ui", "frontend-panel", "UI Layer", "none"], ["ui"]),
        (["database / migration", "db"], ["database"]),
        (["EventDetection", "event detection"], ["event-detection"]),
        (["../../etc"], ["etc"]),
        (["search", "testing"], ["search"]),
        (["none", ""], ["user-profiles"]),
    ],
)
def test_free_text_becomes_a_few_names(hints, names):
    findings = [each for plan, hint in enumerate(hints) for each in work(hint, plan)]

    vocabulary = merged(findings).vocabulary

    assert (vocabulary.names, vocabulary.is_proposed) == (names, True)


def test_there_are_never_more_than_twelve():
    findings = [
        each
        for plan in range(60)
        for each in work(f"area{plan // 2}", plan, source=f"phase {plan % 9}")
    ]

    assert len(merged(findings).vocabulary.names) == 12


def test_a_configured_name_stands_for_its_synonyms():
    vocabulary = merged(work("frontend"), configured=["auth", "ui"]).vocabulary

    assert (vocabulary.aliases, vocabulary.is_proposed) == ({"ui": ["frontend"]}, False)


def test_a_configured_vocabulary_grows_only_when_nothing_fits():
    fitting = [found(bullet(text), "security") for text in ("JWT signing", "Password resets")]

    after = result(fitting + work("shipping", plan=2), configured=["auth", "ui"])

    assert sorted(after) == ["auth", "shipping"]


def test_an_entry_with_no_hint_goes_where_its_words_are_used():
    texts = files(
        shipping=[bullet("Parcels get a carrier label")], catalog=[bullet("Products have variants")]
    )
    trap = bullet("A carrier rejects parcels above its limit", "Pitfalls", "Weight")

    assert trap in result([found(trap, "", kind="debug", source="debug")], texts)["shipping"]


def test_design_goes_with_the_interface():
    design = bullet("Login token is shown in grey", "Design")

    assert design in result([*work("auth"), *work("ui", 2), found(design, "")])["ui"]


def test_no_file_is_made_for_one_stray_entry():
    assert list(result(work("auth", count=12) + work("maps", 2, count=1))) == ["auth"]


def test_a_cross_cutting_entry_gets_a_facet_only_within_the_budget():
    shared = found(decision("Login tokens guard every API call"))
    texts = files(api=[bullet("Responses are paged")])
    facet = bullet("Login tokens guard every API call (see auth subsystem)")

    assert facet in result([shared, *work("auth", count=160)], texts)["api"]
    assert facet not in result([shared, *work("auth")], texts)["api"]


def test_only_a_new_file_gets_a_summary_from_its_entries():
    texts = ("Refresh tokens live in cookies", "A worker purges old refresh tokens nightly")
    findings = [found(decision(t), topics=["refresh-tokens", "tdd"]) for t in texts] + work(
        "maps", 2
    )

    summaries = merged(findings, files(maps=[bullet("Tiles")])).summaries

    assert list(summaries) == ["auth"]
    assert summaries["auth"] == "Covers auth and refresh tokens."
