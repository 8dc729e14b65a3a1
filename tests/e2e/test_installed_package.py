"""The last commit, installed with no extras and run far from the checkout."""

import os
import re
import subprocess
import venv
from pathlib import Path

import httpx
import pytest

from tests.fixtures.server import SOLVED, running_server
from tests.fixtures.worker import wait_until

pytestmark = pytest.mark.download
CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    if ready := os.environ.get("INSTALLED_VENV"):  # .ci/run installs it while a core is idle.
        (folder / "venv").symlink_to(ready)
    else:
        venv.create(folder / "venv", symlinks=True, with_pip=True)
        pip = [folder / "venv/bin/pip", "install", "--quiet", "--no-compile"]
        subprocess.run([*pip, f"git+{CHECKOUT.as_uri()}"], check=True)
    command = [folder / "venv/bin/hardwon"]
    with running_server(folder, command, HARDWON_SEARCH_BY_MEANING="true") as server:
        yield server
        print(server.log)


def test_it_serves_its_pages_and_their_static_files(installed):
    with httpx.Client(base_url=installed.url, follow_redirects=True) as browser:
        for path in ["/", "/api/v1/docs/"]:
            page = browser.get(path).raise_for_status().text
            files = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
            assert {browser.get(file).status_code for file in files} == {200}


def test_it_carries_the_examples(installed):
    assert list(
        installed.folder.glob(f"venv/lib/*/site-packages/hardwon/bundled/examples/*/{SOLVED.name}")
    )


def test_it_captures_and_publishes(installed):
    project = installed.add_project()

    project.approve(project.propose(SOLVED), routing="BOTH")

    assert len(list(project.workspace.glob("docs/solutions/*/*.md"))) == 1
    assert (project.workspace / "MEMORY.md").is_file()


def test_it_finds_a_doc_that_shares_no_word_with_the_query(installed):
    project = installed.add_project()
    docs = project.workspace / "docs/solutions/workflow"
    docs.mkdir(parents=True)
    (docs / "a.md").write_text("# Disk full\n\nLog files filled the whole drive.\n")
    (docs / "b.md").write_text("# Login rejected\n\nThe password hash had changed.\n")

    def search():
        return project.api.get("search/", params={"q": "no storage space left"}).json()["results"]

    assert wait_until(search, timeout=180)[0]["title"] == "Disk full"
