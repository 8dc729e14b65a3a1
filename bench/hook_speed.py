"""How long an agent waits for a hook, from the start of its process to its end.

    python bench/hook_speed.py FOLDER [--docs 10000]

FOLDER and the library are those of search_speed.py, here behind a real `hardwon serve`.
This adds a project, so point HARDWON_DATA or DATABASE_URL at a scratch database.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
from search_speed import Access, embedder, issue_token, large_project  # Sets Django up.

from learning.solutions.models import DocLink

HARDWON = str(Path(sys.executable).with_name("hardwon"))
KNOWN_ERROR = "OperationalError: the connection pool of shop is exhausted"


@contextmanager
def running_server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    server = subprocess.Popen([HARDWON, "serve", "--port", str(port)], stdout=subprocess.DEVNULL)
    try:
        while not is_healthy(url):
            if server.poll() is not None:
                sys.exit("The server did not start.")
            time.sleep(0.5)
        yield url
    finally:
        server.terminate()
        server.wait()


def is_healthy(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/healthz").is_success
    return False


def failures(errors: list[str]) -> list[dict[str, object]]:
    call = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    return [{**call, "error": f"Exit code 1\n{error}"} for error in errors]


def time_hooks(name: str, event: str, payloads: list[dict[str, object]], **settings: str) -> None:
    times, answered = [], 0
    with tempfile.TemporaryDirectory() as state:
        for payload in payloads:
            start = time.perf_counter()
            output = subprocess.check_output(
                [HARDWON, "hook", event],
                input=json.dumps({"session_id": str(uuid.uuid4()), **payload}).encode(),
                env={**os.environ, **settings, "XDG_STATE_HOME": state},
            )
            times.append(1000 * (time.perf_counter() - start))
            answered += bool(output)
        spooled = sum(path.is_file() for path in Path(state).rglob("*"))
    median, slow = np.percentile(times, [50, 95])
    print(
        f"{name}: median {median:.0f} ms, p95 {slow:.0f} ms; "
        f"of {len(times)}, {answered} gave context and {spooled} were spooled"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--docs", type=int, default=10_000)
    arguments = parser.parse_args()
    samples = json.loads((arguments.folder / "queries.json").read_text())
    queries = [each["query"] for each in samples]
    if not embedder.is_downloaded():
        embedder.download()
    project = large_project(arguments.folder / "solutions", arguments.docs)
    token = issue_token(project=project, name="benchmark", access=Access.CONTRIBUTOR)
    settings = {"HARDWON_PROJECT": project.slug, "HARDWON_TOKEN": token}

    with running_server() as url:
        api = httpx.Client(
            base_url=f"{url}/api/v1/projects/{project.slug}/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=120,
        )
        for query in queries[:10]:  # Loads the model and the vectors.
            api.post("recall/", json={"text": query}).raise_for_status()
        learning = api.post("errors/", json={"message": KNOWN_ERROR}).json()["learning"]
        DocLink.objects.update_or_create(
            project=project,
            learning_id=learning["id"],
            path=project.entries.filter(kind="doc").earliest("pk").path,
            defaults={"status": "confirmed"},
        )
        print(f"{project.entries.count()} entries, load {os.getloadavg()[0]:.1f}")
        for name, event, payloads in [
            ("prompt", "UserPromptSubmit", [{"prompt": query} for query in queries]),
            ("error with a fix", "PostToolUseFailure", failures([KNOWN_ERROR] * len(queries))),
            ("new error", "PostToolUseFailure", failures(queries)),
        ]:
            time_hooks(name, event, payloads, HARDWON_URL=url, **settings)

    with socket.create_server(("127.0.0.1", 0)) as hung:
        url = f"http://127.0.0.1:{hung.getsockname()[1]}"
        payloads = failures([KNOWN_ERROR] * 10)
        time_hooks("hung server", "PostToolUseFailure", payloads, HARDWON_URL=url, **settings)


if __name__ == "__main__":
    main()
