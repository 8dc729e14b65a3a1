"""The kills. Those of a web process or worker wait until it has begun a publication."""

import random
import signal
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field

from bench.faults.client import Client
from bench.faults.database import Site, query
from bench.faults.load import RESERVE, pending_proposals
from bench.faults.processes import send
from tests.fixtures.worker import wait_until

PUBLISHERS = ("web", "worker")
TRIES = 4
EVENTS_BETWEEN_KILLS = 8
# Long enough for a publisher that is alive to end its publication, or to renew its lease.
PROOF_SECONDS = 0.3


def order(victims: Sequence[str], count: int, chance: random.Random) -> Iterator[str]:
    """In shuffled rounds, so that a short run meets each kind."""
    for done in range(0, count, len(victims)):
        yield from chance.sample(victims, len(victims))[: count - done]


@dataclass
class Killer:
    site: Site
    clients: Sequence[Client]
    chance: random.Random
    kills: Counter[str] = field(default_factory=Counter)
    in_publication: Counter[str] = field(default_factory=Counter)

    def strike(self, victim: str) -> None:
        enough = self._acknowledged() + EVENTS_BETWEEN_KILLS
        wait_until(lambda: self._acknowledged() >= enough, timeout=120)
        time.sleep(self.chance.uniform(0, 0.3))
        if victim not in PUBLISHERS or not any(self._ambush(victim) for _ in range(TRIES)):
            self.site.kill(victim)
            self.site.revive(victim)
        self.kills[victim] += 1

    def _acknowledged(self) -> int:
        return sum(len(client.events) for client in self.clients)

    def _ambush(self, victim: str) -> bool:
        """False if the publication was over too soon, and nothing was killed."""
        client = wait_until(self._idle_client, timeout=180)
        with client.deciding, ThreadPoolExecutor() as pool:
            pending = pending_proposals(self.site, client)[:RESERVE]
            if victim == "worker":
                self._leave_to_worker(client, pending, pool)
                approvals = []
            else:
                approvals = [pool.submit(client.approve, each) for each in pending[:1]]
                pending = pending[:1]
            if caught := self._freeze_in_publication(victim, client, pending):
                self.site.kill(victim)
                self.in_publication[victim] += self._is_abandoned(client)
                self.site.revive(victim)
            for approval in approvals:
                approval.result()
        return caught

    def _idle_client(self) -> Client | None:
        """With a pending proposal, and no publisher, dead or alive."""
        for client in self.chance.sample(self.clients, len(self.clients)):
            busy = f"""
                SELECT 1 FROM review_publisherlease WHERE {client.owns} AND holder IS NOT NULL
                UNION SELECT 1 FROM review_proposal
                WHERE {client.owns} AND status IN ('publishing', 'undoing')"""
            if not query(self.site, busy) and pending_proposals(self.site, client):
                return client
        time.sleep(0.3)
        return None

    def _leave_to_worker(
        self, client: Client, pending: list[int], pool: ThreadPoolExecutor
    ) -> None:
        """A request publishes its own approval, unless another publisher holds the lease."""
        holder = uuid.uuid4().hex
        take = f"""
            INSERT INTO review_publisherlease (project_id, holder, until)
            SELECT id, '{holder}', '2999-01-01 00:00:00' FROM projects_project
            WHERE slug = '{client.slug}'
            ON CONFLICT (project_id) DO UPDATE SET holder = excluded.holder, until = excluded.until
            WHERE review_publisherlease.holder IS NULL RETURNING 1"""
        query(self.site, take)
        try:
            list(pool.map(client.approve, pending))
        finally:
            query(
                self.site, f"UPDATE review_publisherlease SET holder=NULL WHERE holder='{holder}'"
            )

    def _freeze_in_publication(self, victim: str, client: Client, pending: list[int]) -> bool:
        undecided = f"""
            SELECT 1 FROM review_proposal WHERE id IN (0{"".join(f", {pk}" for pk in pending)})
            AND status IN ('pending', 'publishing')"""
        deadline, listed_at = time.monotonic() + 60, 0.0
        with closing(self.site.connect()) as database:
            while time.monotonic() < deadline:
                if time.monotonic() > listed_at + 0.25:  # Listing is too slow to do each time.
                    if not database.execute(undecided).fetchall():
                        break
                    processes, listed_at = self.site.processes(victim), time.monotonic()
                if database.execute(_journal(client)).fetchall():
                    send(processes, signal.SIGSTOP)
                    time.sleep(0.02)  # For a commit that was already sent.
                    if database.execute(_journal(client)).fetchall():
                        return True
                    send(processes, signal.SIGCONT)
                time.sleep(0.002)
        return False

    def _is_abandoned(self, client: Client) -> bool:
        """The proof: after the kill, a journal is left under a lease that nobody renews."""
        left = query(self.site, _journal(client))
        time.sleep(PROOF_SECONDS)
        return bool(left) and query(self.site, _journal(client)) == left


def _journal(client: Client) -> str:
    return f"""
        SELECT journal.id, holder, until FROM review_pendingwrite journal
        JOIN review_proposal proposal ON proposal.id = journal.proposal_id
        JOIN review_publisherlease USING (project_id)
        WHERE {client.owns} AND holder IS NOT NULL ORDER BY journal.id"""
