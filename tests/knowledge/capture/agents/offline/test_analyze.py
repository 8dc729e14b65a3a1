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
