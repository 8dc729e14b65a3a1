"""From a conversation to files in the workspace, through a real server and worker."""

import json
import socket
from pathlib import Path

from tests.fixtures.server import SOLVED
from tests.fixtures.worker import wait_until
from tests.model_answers import EXTRACTION, GOOD_ANSWERS
from tests.model_server import Hang


def test_by_rest_the_files_written_are_those_proposed(served):
    proposal = served.propose(SOLVED)
    assert list(served.workspace.iterdir()) == []

    published = served.approve(proposal, routing="BOTH")

    assert published["status"] == "published"
    doc, memory = published["changes"]
    assert Path(doc["location"]).read_text() == doc["content"]
    assert "## Root Cause" in doc["content"]
    assert doc["path"] in (served.workspace / memory["path"]).read_text()


def test_by_cli_a_capture_is_published_found_and_not_captured_twice(hardwon, connected):
    job = json.loads(hardwon("compound", "--transcript", SOLVED, "--json").stdout)
    decision = hardwon("review", job["proposal"], "--approve", "--routing", "BOTH", "--json")
    published = json.loads(decision.stdout)
    doc = published["changes"][0]["path"]

    assert (connected.workspace / doc).is_file()
    wait_until(lambda: doc in hardwon("search", published["title"]).stdout)
    assert "Nothing proposed" in hardwon("compound", "--transcript", SOLVED).stdout


def test_a_job_finishes_after_its_worker_is_killed_in_the_middle(start_server, model_server):
    model_server.answer(*GOOD_ANSWERS)
    model_server.on("Extraction", Hang(), EXTRACTION)
    server = start_server(HARDWON_MODEL="openai:test")
    project = server.add_project()
    job = project.upload(SOLVED)
    wait_until(lambda: model_server.requests_for("Extraction"))

    server.processes("model")[0].kill()

    assert project.finished(job)["status"] == "proposed"
    assert len(model_server.requests_for("Extraction")) == 2
    assert len(project.api.get("proposals/").json()["results"]) == 1


def test_an_upload_is_accepted_while_redis_does_not_answer(start_server):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        server = start_server(REDIS_URL=f"redis://127.0.0.1:{silent.getsockname()[1]}/0")

        assert server.add_project().upload(SOLVED)["status"] == "queued"
