import re

import pytest

from tests.fixtures.server import PASSWORD, TRANSCRIPTS

pytestmark = pytest.mark.browser


def test_the_printed_link_leads_to_proposals_made_from_the_examples(start_server, new_page, expect):
    server, page = start_server(), new_page()
    [link] = re.findall(r"http\S+/setup/\S+", server.log)

    page.goto(link)
    page.get_by_label("Username").fill("administrator")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Try the examples").click()

    expect(page.locator("[data-rows] > li")).to_have_count(len(list(TRANSCRIPTS.iterdir())))
    assert new_page().goto(link).status == 410
