import json

import pytest

from core.review.decisions import approve_proposal
from core.review.proposals import rebuild_proposal
from tests.fixtures.llkb import lesson

EXPORT = "/p/shop/llkb/export/"


@pytest.fixture
def discovered(workspace):
    file = workspace / "e2e/.artk/llkb/discovered-patterns.json"
    file.parent.mkdir(parents=True)
    return file


def test_a_download_follows_the_filters(stock, signed_in):
    stock([lesson(confidence=0.6)])
    client, url = signed_in("viewer"), f"{EXPORT}files/autogen-llkb.config.json?format=json"

    assert json.loads(client.get(url).text)["selectorOverrides"] == []
    assert len(json.loads(client.get(f"{url}&min_confidence=0.5").text)["selectorOverrides"]) == 1
    assert client.get(f"{url}&files=glossary").status_code == 404
    assert client.get(f"{url}&min_confidence=7").status_code == 400


def test_an_approved_export_is_written_beside_other_patterns(
    stock, signed_in, actor, project, workspace, discovered
):
    stock([lesson(category="navigation", pattern="await page.goto('/pay')")])
    discovered.write_text(json.dumps({"patterns": [{"id": "theirs"}]}))
    form = {"folder": "e2e/", "apply": "on"}

    response = signed_in("contributor").post(f"{EXPORT}propose/", form, follow=True)
    assert "Export the LLKB" in response.text
    assert not (workspace / "e2e/llkb-glossary.ts").exists()
    approve_proposal(project.proposals.get(), actor=actor("reviewer"))

    assert "pay for the basket" in (workspace / "e2e/llkb-glossary.ts").read_text()
    theirs, ours, *_ = json.loads(discovered.read_text())["patterns"]
    assert (theirs, ours["lessonId"]) == ({"id": "theirs"}, "L001")


def test_a_rebuilt_export_keeps_its_filters(stock, signed_in, actor, project, workspace):
    stock([lesson()])
    query = "?files=config&format=json&categories=selector"
    signed_in("contributor").post(f"{EXPORT}propose/{query}", {"folder": "."})
    stock([lesson(pattern='Use data-testid="newer"')])

    rebuilt = rebuild_proposal(project.proposals.get(), actor=actor("reviewer"))
    approve_proposal(rebuilt, actor=actor("reviewer"))

    assert "newer" in (workspace / "autogen-llkb.config.json").read_text()
    assert not (workspace / "llkb-glossary.ts").exists()


@pytest.mark.parametrize(
    ("folder", "said"),
    [("../up", "inside the workspace"), (".git", "own folder"), ("e2e", "line 1, column 2")],
)
def test_a_bad_destination_is_refused(stock, signed_in, project, discovered, folder, said):
    stock([lesson()])
    discovered.write_text("{torn")

    response = signed_in("contributor").post(f"{EXPORT}propose/", {"folder": folder, "apply": "on"})

    assert said in response.text
    assert not project.proposals.exists()
