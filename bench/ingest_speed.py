"""Error events fully processed per second, from eight clients, on a real server.

    python -m bench.ingest_speed [--bugsink VENV]

VENV is an environment with `pip install bugsink`. Set DATABASE_URL and REDIS_URL to measure
Postgres and Redis. One event in twenty is a new error. Exits 1 if a target is missed.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from bench.bugsink_server import running_bugsink
from bench.synthetic_errors import error
from tests.fixtures.server import Server, running_server

CLIENTS = 8
EVENTS_PER_ERROR = 20
SINGLES = 1_200
BATCHES, BATCH_SIZE = 24, 1_000
TARGET_RATIO, TARGET_BATCH_RATE = 3, 2_000
Event = dict[str, str]


def events(count: int) -> list[Event]:
    chance = random.Random(count)
    return [error(chance.randrange(count // EVENTS_PER_ERROR), chance) for _ in range(count)]


def envelope(event: Event) -> bytes:
    payload = {
        "event_id": event["event_id"],
        "timestamp": time.time(),
        "platform": "python",
        "transaction": event["context"],
        "tags": {"role": event["role"]},
        "exception": {"values": [{"type": event["type"], "value": event["message"]}]},
    }
    lines = [{"event_id": event["event_id"]}, {"type": "event"}, payload]
    return "\n".join(map(json.dumps, lines)).encode()


def rate(
    url: str, headers: dict[str, str], bodies: list[bytes], count: int, processed: Callable[[], int]
) -> float:
    """Events a second, until the server says that it has processed them all."""
    address = urlsplit(url)

    def post_share(client: int) -> None:
        connection = HTTPConnection(address.netloc)  # httpx would take a core for itself.
        for body in bodies[client::CLIENTS]:
            connection.request("POST", address.path, body, headers)
            response = connection.getresponse()
            answer = response.read()
            assert response.status in (200, 201), answer

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(post_share, range(CLIENTS)))
    while processed() < count:
        time.sleep(0.1)
    return count / (time.perf_counter() - started)


def sdk_rate(dsn: str, port: int, processed: Callable[[], int]) -> float:
    key, number = urlsplit(dsn).username, dsn.rsplit("/", 1)[1]
    headers = {
        "Content-Type": "application/x-sentry-envelope",
        "X-Sentry-Auth": f"Sentry sentry_key={key}, sentry_version=7",
    }
    url = f"http://127.0.0.1:{port}/api/{number}/envelope/"
    return rate(url, headers, [*map(envelope, events(SINGLES))], SINGLES, processed)


def hardwon_rate(server: Server, door: str) -> float:
    project = server.add_project()

    def processed() -> int:
        return int(project.api.get("stats/").json()["total_errors"])

    processed()
    if door == "Sentry envelopes":
        return sdk_rate(server.manage("dsn", project.slug), server.port, processed)
    sent = events(BATCHES * BATCH_SIZE if door == "batches" else SINGLES)
    batches = [sent[start::BATCHES] for start in range(BATCHES)]
    bodies = [json.dumps(each).encode() for each in (batches if door == "batches" else sent)]
    headers = {
        "Authorization": project.api.headers["Authorization"],
        "Content-Type": "application/json",
    }
    return rate(f"{project.api.base_url}errors/", headers, bodies, len(sent), processed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bugsink", type=Path, metavar="VENV")
    venv = parser.parse_args().bugsink
    with tempfile.TemporaryDirectory() as name, running_server(Path(name)) as server:
        hardwon_rate(server, "REST")  # Meanwhile its processes finish loading.
        rates = {
            door: hardwon_rate(server, door) for door in ("REST", "Sentry envelopes", "batches")
        }
    for door, per_second in rates.items():
        print(f"Hardwon, {door}: {per_second:.0f} a second")
    missed = rates.pop("batches") < TARGET_BATCH_RATE
    if venv:
        with tempfile.TemporaryDirectory() as name, running_bugsink(venv, Path(name)) as peer:
            theirs = sdk_rate(peer.dsn, urlsplit(peer.dsn).port or 80, peer.processed)
        ratio = min(rates.values()) / theirs
        print(f"Bugsink: {theirs:.0f} a second. Hardwon's slower door is {ratio:.1f} times that.")
        missed |= ratio < TARGET_RATIO
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
