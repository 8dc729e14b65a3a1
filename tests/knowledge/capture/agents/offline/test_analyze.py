import pytest

from knowledge.capture.agents.offline.category import rank_categories
from tests.knowledge.capture.agents.offline.talks import (
    ERROR,
    analyze,
    edit,
    reply,
    run,
    solved,
    user,
)


def test_the_title_is_the_error_and_its_place():
    assert analyze(*solved()).title == f"{ERROR} (cart.py)"


def test_an_error_of_bare_values_gives_way_to_words_in_the_title():
    title = analyze(*solved("AssertionError: 3 != 4")).title

    assert title == "Checkout crashes for guests who add a gift card"


def test_components_and_tags_come_from_the_fix():
    analysis = analyze(*solved())

    assert analysis.components == ["shop/cart.py"]
    assert analysis.tags == ["python", "key-error", "cart"]


def test_an_error_with_a_diff_is_routed_to_a_doc():
    analysis = analyze(*solved())

    assert (analysis.routing_hint, analysis.confidence) == ("DOC_ONLY", "high")
    assert not analysis.traits.lookup
    assert not analysis.traits.narrow_scope


def test_a_one_line_fact_is_routed_to_memory():
    analysis = analyze(user("The preview was broken. Fixed it by setting `PREVIEW=1`."))

    assert analysis.routing_hint == "MEMORY_ONLY"
    assert analysis.traits.lookup


def test_a_cause_in_an_upgrade_gives_a_version_caveat():
    cause = "The problem is that the upgrade to cartlib 3.2 removed `currency_code` for guests."

    assert analyze(*solved(cause=cause)).traits.version_caveat == "cartlib 3.2"


def test_a_passing_regression_test_counts_as_tooling():
    test = edit("tests/test_cart.py", "@@\n+def test_guest_cart(): ...")

    assert analyze(*solved()[:3], test, run("pytest", "5 passed")).traits.tooling_prevented
    assert not analyze(*solved()).traits.tooling_prevented


def test_links_to_pull_requests_are_kept():
    link = "https://example.com/acme/shop/pull/12"

    assert analyze(*solved(), reply(f"Opened {link} for review.")).references == [link]


def test_a_hint_that_names_the_problem_can_be_the_title():
    entries = [user("This fails.\n\nAssertionError: 3 != 4"), *solved()[1:]]
    hint = "document the fix for guest totals lacking a currency"

    assert analyze(*entries, hint=hint).title == "Guest totals lacking a currency"


def test_a_chatty_hint_is_not_the_title():
    entries = [user("This fails.\n\nAssertionError: 3 != 4"), *solved()[1:]]

    assert "where I" not in analyze(*entries, hint="where I mended guest cart currency").title


def test_the_opening_says_what_broke_why_and_where():
    assert analyze(*solved()).context.markdown == (
        "Checkout crashes for guests who add a gift card. This happened because `total_price` "
        "reads `currency_code`, but guest carts never have it. The fix is in `shop/cart.py`."
    )


@pytest.mark.parametrize(
    "cause",
    [
        "The problem is that `total_price` reads `currency_code` in the server's time zone.",
        "The problem is that Redis drops `currency_code` from idle carts by default.",
    ],
)
def test_a_general_trap_meets_the_conditions_for_both(cause):
    traits = analyze(*solved(cause=cause)).traits

    assert traits.short_form
    assert traits.needed_often
    assert traits.affects_authoring
    assert traits.would_recur
    assert traits.warrants_doc


def test_a_race_found_by_a_test_is_a_logic_error():
    scores = rank_categories("A flaky test: concurrent map writes. `Add` holds the read lock.")

    assert max(scores, key=scores.get) == "logic-errors"
