"""What must hold after the faults. Each check yields the ways in which it does not."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence

from bench.faults.client import Client
from bench.faults.database import Site, query
from tests.fixtures.git import git

IN_FLIGHT = ("publishing", "undoing")
SETTLING_SECONDS = 120


def events_are_stored_once(site: Site, client: Client) -> Iterator[str]:
    rows = query(site, f"SELECT event_id FROM errors_errorevent WHERE {client.owns}")
    stored = Counter(event for (event,) in rows)
    for event in stored.keys() | client.events.keys():
        if stored[event] != (event in client.events):
            yield f"event {event} is stored {stored[event]} times"
    if (counted := client.api.get("stats/").json()["total_errors"]) != len(client.events):
        yield f"{len(client.events)} events were acknowledged, and the statistics count {counted}"


def jobs_have_ended(site: Site, client: Client) -> Iterator[str]:
    rows = query(site, f"SELECT id, status, reason FROM jobs_job WHERE {client.owns}")
    for job in client.jobs - {row[0] for row in rows}:
        yield f"job {job} is lost"
    for job, status, reason in rows:
        if status not in ("proposed", "skipped", "done"):  # No fault is a reason to fail.
            yield f"job {job} is {status}. {reason}"


def decisions_are_carried_out(site: Site, client: Client) -> Iterator[str]:
    rows = query(site, f"SELECT id, status, error FROM review_proposal WHERE {client.owns}")
    for proposal in client.decisions.keys() - {row[0] for row in rows}:
        yield f"proposal {proposal} is lost"
    for proposal, status, error in rows:
        if status != client.decisions.get(proposal, status) or status in IN_FLIGHT:
            yield f"proposal {proposal} is {status}. {error}"


def files_match_statuses(site: Site, client: Client) -> Iterator[str]:
    """The workspace holds all of each published proposal, once, and nothing else."""
    changes = f"""
        SELECT path, after, appended FROM review_change
        JOIN review_proposal proposal ON proposal.id = proposal_id
        WHERE {client.owns} AND status = 'published'"""
    rows, files = query(site, changes), client.files()
    docs = {path: bytes(after).decode() for path, after, appended in rows if not appended}
    sections = [(path, appended) for path, _, appended in rows if appended]
    for path, section in sections:
        if section not in files.get(path, ""):
            yield f"{path} lacks the section {section.splitlines()[0]!r}"
        files[path] = files.get(path, "").replace(section, "", 1)
    for path in sorted(files.keys() | docs.keys()):
        if files.get(path, "").strip() != docs.get(path, "").strip():
            yield f"{path} differs from what the published proposals wrote"
    if client.is_git and files:
        messages = git(client.workspace, "log", "--format=%b", "main").splitlines()
        for decision, count in Counter(filter(None, messages)).items():
            if count > 1:
                yield f"{count} commits say {decision}"


def scores_equal_the_ledger(site: Site, client: Client) -> Iterator[str]:
    sums = f"SELECT role, score, SUM(amount) FROM scores_ledgerentry WHERE {client.owns}"
    ledger = {(role, score): sum_ for role, score, sum_ in query(site, f"{sums} GROUP BY 1, 2")}
    roles = client.api.get("scores/").json()["results"]
    shown = {(each["role"], score): round(each[score] * 1000) for each in roles for score in "PQ"}
    for key in ledger.keys() | shown.keys():
        if ledger.get(key, 0) != shown.get(key, 0):
            yield f"the score {key} is {shown.get(key)}, and its ledger sums to {ledger.get(key)}"
    answered = sum(round(penalty * 1000) for penalty in client.events.values())
    if answered != -sum(ledger.values()):
        yield f"penalties of {answered} were answered, and {-sum(ledger.values())} booked"


def refusals_were_clear(site: Site, client: Client) -> Iterator[str]:
    yield from dict.fromkeys(client.unclear)


CHECKS = (
    events_are_stored_once,
    jobs_have_ended,
    decisions_are_carried_out,
    files_match_statuses,
    scores_equal_the_ledger,
    refusals_were_clear,
)


def wait_for_rest(site: Site) -> None:
    """Until no work is left, or for so long that the checks should name what is."""
    work = f"""
        SELECT 1 FROM jobs_job WHERE finished_at IS NULL
        UNION SELECT 1 FROM review_proposal WHERE status IN {IN_FLIGHT}"""
    deadline = time.monotonic() + SETTLING_SECONDS
    while query(site, work) and time.monotonic() < deadline:
        time.sleep(0.5)


def violations(site: Site, clients: Sequence[Client]) -> list[str]:
    return [
        f"{check.__name__}: in {client.slug}, {violation}"
        for check in CHECKS
        for client in clients
        for violation in check(site, client)
    ]
