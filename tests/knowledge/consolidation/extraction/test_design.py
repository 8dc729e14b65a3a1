from knowledge.consolidation.contract import Artifact, Kind
from knowledge.consolidation.extraction.design import SHARE, read_design

DESIGN = """\
# Phase 3: Checkout

## Design Direction

Quiet and dense, with one accent. The rest is history.

## Design Tokens

| Token | Value | Note |
|---|---|---|
| accent | #2563EB | Buttons |
| gap | 12px | Between rows |
| huge | 64px | Not used in this phase |

## Screens

### Cart

```
+--------------+
| # wireframe  |
+--------------+
```

**States**

| State | Change |
|---|---|
| Empty | Shows a link to the shop |

**Behavior**
- Removing a line offers undo for 5 seconds

## Copywriting Contract

| Element | Copy |
|---|---|
| Primary CTA | Pay now |
| Column label | Quantity |

## Registry Safety

No external registry is used.

## Checker Sign-Off

- [x] Dimension 3 Color: PASS
"""


def read(text):
    artifact = Artifact(path="03-DESIGN.md", kind=Kind.DESIGN, source="phase 3", text=text)
    return [finding.entry.text for finding in read_design(artifact)]


def test_a_design_keeps_its_values_states_behaviour_and_key_copy_and_nothing_else():
    assert read(DESIGN) == [
        "Design Direction: Quiet and dense, with one accent",
        "Design Tokens: accent #2563EB; gap 12px",
        "Cart states: Empty → Shows a link to the shop",
        "Cart behavior: Removing a line offers undo for 5 seconds",
        "Copywriting: Primary CTA → Pay now",
    ]


def test_a_long_design_keeps_to_its_share_and_still_has_its_tokens():
    screen = "### Step {0}\n\n**Behavior**\n- Enter moves on from step {0}\n- Escape goes back\n\n"
    text = "# Wizard\n\n## Screens\n\n" + "".join(map(screen.format, range(300))) + DESIGN

    entries = read(text)

    assert sum(map(len, entries)) <= SHARE * len(text)
    assert "Design Tokens: accent #2563EB; gap 12px" in entries


def test_a_rule_that_leads_into_a_list_is_kept_but_half_a_sentence_is_not():
    rule = "Every field saves as soon as it changes, with no button"
    text = f"## Interaction\n\n{rule}:\n\n- Name\n\nWhen the cart is empty:\n\n- Hide\n"

    assert read(text) == [f"Interaction: {rule}"]
