import pytest

from tests.fixtures.worker import wait_until

pytestmark = pytest.mark.browser

DOCS = {
    "workflow/lock.md": "# Stale index lock\n\nSee [the pool](../logic-errors/pool.md#the-fix).",
    "logic-errors/pool.md": "# Pool runs dry\n\n## The fix\n\nRelease the lock early.",
}


@pytest.fixture
def page(served, sign_in):
    for path, text in DOCS.items():
        file = served.workspace / "docs/solutions" / path
        file.parent.mkdir(parents=True)
        file.write_text(text)
    page = sign_in("viewer")
    wait_until(lambda: len(served.api.get("search/?q=lock").json()["results"]) == len(DOCS))
    page.goto(f"{served.url}library/")
    return page


def test_hand_written_docs_are_searched_filtered_and_read(served, page, expect):
    titles = page.locator("#results .title")

    page.keyboard.press("/")
    page.keyboard.type("loc")
    expect(page).to_have_url(f"{served.url}library/?q=loc")
    expect(titles).to_have_text(["Stale index lock", "Pool runs dry"])

    page.get_by_role("radio", name="workflow").click()
    expect(page).to_have_url(f"{served.url}library/?q=loc&category=workflow")
    expect(titles).to_have_text(["Stale index lock"])

    titles.click()
    page.get_by_role("link", name="the pool").click()
    expect(page.locator(":target")).to_have_text("The fix")
