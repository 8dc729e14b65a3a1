import pytest

from tests.knowledge.consolidation.reviewing.sample import PLAN, SUMMARY, write

pytestmark = pytest.mark.browser

DONE = """---
subsystem: auth
key-decisions:
  - "Tokens expire after 15 minutes, because a stolen one must not last"
  - "Passwords are hashed with argon2, because bcrypt truncates at 72 bytes"
---
# Summary
"""


def test_a_phase_is_consolidated_edited_in_place_and_approved(served, sign_in, expect):
    write(served.workspace, {PLAN: "# Plan\n", SUMMARY: DONE})
    page = sign_in()
    page.goto(f"{served.url}phases/")
    page.get_by_role("button", name="Consolidate 02-tokens").click()

    argon = page.locator(".revision", has=page.locator(".after", has_text="argon2"))
    argon.get_by_role("button", name="Drop").click()
    expect(argon).to_contain_text("not added")
    expiry = page.locator(".revision", has=page.locator(".after", has_text="15 minutes"))
    expiry.get_by_role("button", name="Edit").click()
    page.get_by_role("textbox", name="Decision").fill("Tokens expire after 10 minutes")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#revision")).to_have_value("3")
    page.keyboard.press("w")

    expect(page.get_by_role("heading", name="Published")).to_be_visible()
    written = (served.workspace / ".planning/knowledge/auth.md").read_text()
    assert "10 minutes" in written
    assert "argon2" not in written
    assert not (served.workspace / PLAN).exists()
