"""Steady load: error events, captures, approvals and undos, in each client's project."""

import random
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from bench.faults.client import Client
from bench.faults.database import DATABASE_AWAY, Site, query
from bench.support.synthetic_errors import error, word

DIFFERENT_ERRORS = 40
# Proposals left pending, so that a kill can have a publication to strike.
RESERVE = 2
UNDO_SHARE = 0.2


def draft(chance: random.Random) -> dict[str, Any]:
    def words(count: int) -> str:
        return " ".join(word(chance.randrange(10**6)) for _ in range(count)).capitalize()

    sections = {name: f"{words(20)}." for name in ("problem", "root_cause", "fix")}
    return {"title": words(4), "category": "logic-errors", "prevention": [words(6)], **sections}


def pending_proposals(site: Site, client: Client) -> list[int]:
    where = f"{client.owns} AND kind = 'capture' AND status = 'pending'"
    return [
        pk for (pk,) in query(site, f"SELECT id FROM review_proposal WHERE {where} ORDER BY id")
    ]


def report(site: Site, client: Client, chance: random.Random) -> None:
    client.report(error(chance.randrange(DIFFERENT_ERRORS), chance))


def capture(site: Site, client: Client, chance: random.Random) -> None:
    """No faster than the workers, so that a slow machine builds no backlog."""
    active = f"SELECT id FROM jobs_job WHERE {client.owns} AND finished_at IS NULL"
    waiting = query(site, f"{active} AND kind = 'capture'") + pending_proposals(site, client)
    if len(waiting) < RESERVE + 2:
        client.capture(draft(chance))


def decide(site: Site, client: Client, chance: random.Random) -> None:
    with client.deciding:
        if len(pending := pending_proposals(site, client)) > RESERVE:
            client.approve(pending[0])
            if chance.random() < UNDO_SHARE:
                client.undo(pending[0])


Act = Callable[[Site, Client, random.Random], None]
PAUSES: dict[Act, float] = {report: 0.2, capture: 1.5, decide: 1.5}


@contextmanager
def steady_load(site: Site, clients: Sequence[Client], seed: int) -> Iterator[None]:
    ended = threading.Event()

    def repeat(act: Act, client: Client) -> None:
        chance = random.Random(f"{seed} {client.slug} {act.__name__}")
        while not ended.is_set():
            with suppress(*DATABASE_AWAY):
                act(site, client, chance)
            ended.wait(PAUSES[act])

    with ThreadPoolExecutor(len(PAUSES) * len(clients)) as pool:
        running = [pool.submit(repeat, act, client) for act in PAUSES for client in clients]
        try:
            yield
        finally:
            ended.set()
    for each in running:
        each.result()
