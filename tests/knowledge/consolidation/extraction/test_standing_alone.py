import pytest

from knowledge.consolidation.contract import Artifact, Kind
from knowledge.consolidation.extraction.extract import extract
from knowledge.consolidation.extraction.ids import without_ids


def entries(text, kind=Kind.SUMMARY):
    artifact = Artifact(path=f"1-{kind.upper()}.md", kind=kind, source="phase 1", text=text)
    return [finding.entry for finding in extract([artifact])]


def rows(text, kind=Kind.SUMMARY):
    return [(each.text, each.rationale) for each in entries(f"## Decisions\n\n{text}", kind)]


@pytest.mark.parametrize(
    "lead_in", ["**1. Prices in whole cents**", "### 1. Prices in whole cents"]
)
def test_a_lead_in_is_the_decision_and_its_best_bullets_are_the_reason(lead_in):
    text = f"{lead_in}\n- The usual way to do it\n- Avoids rounding\n- Sums are faster\n"

    assert rows(text) == [("Prices in whole cents", "Avoids rounding. Sums are faster")]


@pytest.mark.parametrize(("marker", "indent"), [("", ""), ("- ", "  ")])
def test_the_sides_of_a_decision_are_not_decisions(marker, indent):
    text = (
        f"{marker}**Prices in whole cents**\n"
        f"{indent}- **Rationale:** Floats round badly\n"
        f"{indent}- **Implementation:** An integer column on every order line\n"
    )

    assert rows(text) == [("Prices in whole cents", "Floats round badly")]


def test_short_points_make_one_decision_led_by_their_topic():
    text = "### Checkout\n- One page\n- Guests are welcome\n- Prevents abandoned carts\n"

    assert rows(text, Kind.CONTEXT) == [
        ("Checkout: One page; Guests are welcome", "Prevents abandoned carts")
    ]


def test_a_visual_topic_goes_to_design():
    [entry] = entries("## Decisions\n### Spacing\n- Roomy rows\n- Tight headers\n", Kind.CONTEXT)

    assert entry.section.name == "DESIGN"


def test_the_story_of_the_work_is_left_out():
    assert not rows("- Wrote the cart helper myself rather than wait for the other plan\n")


def test_a_trap_with_no_way_out_is_left_out():
    assert not entries("## Issues Encountered\n- The sandbox was slow: pages took a minute\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a second D-02 rename loop", "a second rename loop"),
        ("Flush and never commit. D-02 follows", "Flush and never commit"),
        ("it falls out of D-01 for free", "it falls out of an earlier decision for free"),
        ("hashed with SHA-256 first", "hashed with SHA-256 first"),
    ],
)
def test_an_id_does_not_stay_in_a_sentence(text, expected):
    assert without_ids(text) == expected
