"""The life of `hardwon serve`: its start, its processes and its end."""

import os
import re
import signal
import subprocess

import httpx
import pytest

from tests.fixtures.server import HARDWON, free_port, plain_environment
from tests.fixtures.worker import wait_until


def is_healthy(server):
    try:
        return httpx.get(f"{server.url}/healthz").is_success
    except httpx.TransportError:
        return False


def test_each_start_prints_the_setup_link_until_there_is_an_administrator(start_server):
    server = start_server()
    link = re.search(r"http\S+/setup/\S+", server.log)[0]
    assert httpx.get(link).status_code == 200

    server.manage("adduser", "root", "--admin")
    server.process.terminate()
    server.process.wait(30)
    server.start()

    assert "/setup/" not in server.log


@pytest.mark.parametrize(
    "stop",
    [lambda pid: os.kill(pid, signal.SIGTERM), lambda pid: os.killpg(pid, signal.SIGINT)],
    ids=["SIGTERM", "Ctrl-C"],
)
def test_it_stops_quietly_and_leaves_no_process(start_server, stop):
    server = start_server()
    greeting = server.log
    assert all(server.processes(role) for role in ["web", "worker", "scheduler"])

    stop(server.process.pid)

    assert server.process.wait(30) == 0
    assert server.processes() == []
    assert server.log.removeprefix(greeting) == "Hardwon has stopped.\n"


def test_killed_outright_it_still_leaves_no_process(start_server):
    server = start_server()
    assert len(server.processes()) > 3

    server.process.kill()

    wait_until(lambda: server.processes() == [])


def test_children_that_die_are_replaced(start_server):
    server = start_server()
    before = server.processes()

    for role in ["web", "worker", "scheduler"]:
        server.processes(role)[0].kill()

    wait_until(lambda: set(server.processes()) & set(before) == {before[0]})
    wait_until(lambda: is_healthy(server))
    assert len(server.processes()) == len(before)
    assert "The worker process ended with status -9. Starting it again." in server.log


def refusal(folder, port, **settings):
    environment = {**plain_environment(), "HARDWON_DATA": str(folder), **settings}
    command = [*HARDWON, "serve", f"--port={port}"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1), result
    return result.stderr


def test_a_busy_port_is_reported_in_one_line(server, tmp_path):
    assert "Address already in use" in refusal(tmp_path, server.port)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("hardwon:hunter2@localhost", "DATABASE_URL must be like"),
        ("postgres://hardwon:hunter2@127.0.0.1:{port}/hardwon", "Connection refused"),
    ],
)
def test_a_bad_database_url_is_reported_in_one_line_without_its_password(tmp_path, url, cause):
    message = refusal(tmp_path, free_port(), DATABASE_URL=url.format(port=free_port()))

    assert cause in message
    assert "hunter2" not in message
