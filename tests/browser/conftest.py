import shutil

import pytest

from tests.fixtures.server import PASSWORD

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    assert executable, "The browser tests need Chromium on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=QUIET)


@pytest.fixture
def expect():
    # Imported here, so that the other tests are collected without Playwright.
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def new_page(browser):
    """Pages in sessions of their own. A script error or a blocked resource fails the test."""
    contexts, faults = [], []

    def note_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", note_console)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def sign_in(new_page, served):
    def sign_in(access="reviewer", **options):
        page = new_page(**options)
        page.goto(served.url)
        page.get_by_label("Username").fill(served.add_user(access))
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(served.url)
        return page

    return sign_in


@pytest.fixture
def propose(served):
    def propose(**body):
        job = served.finished(served.api.post("captures/", json=body).json())
        return served.api.get(f"proposals/{job['proposal']}/").raise_for_status().json()

    return propose
