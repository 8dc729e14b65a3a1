"""Kills parts of Hardwon under steady load, then checks that nothing is lost or half done.

    python -m bench.faults [--kills 50] [--seed 0] [--embedded | --full-disk]

By default it runs the services of docker-compose.yml, with a Postgres and a Redis of its own
(Debian's packages). --embedded runs `hardwon serve` on SQLite. --full-disk does that on a small
tmpfs, which it fills three times in place of the kills. Exits 1 if a check fails.
"""

import argparse
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from bench.faults.checks import violations, wait_for_rest
from bench.faults.client import Client
from bench.faults.database import Site
from bench.faults.disk import fill_and_free, small_disk
from bench.faults.embedded import running_embedded
from bench.faults.kills import PUBLISHERS, Killer, order
from bench.faults.load import steady_load
from bench.faults.team import SERVICES, running_team

# A killed publisher holds up its project until its lease ends, so the next kill takes another.
PROJECTS = 4
FILLS = 3


def kill_repeatedly(site: Site, clients: Sequence[Client], count: int, seed: int) -> list[str]:
    killer = Killer(site, clients, random.Random(seed))
    for number, victim in enumerate(order(site.victims, count, random.Random(seed)), start=1):
        print(f"{number}/{count}: {victim}", file=sys.stderr)
        killer.strike(victim)
    for victim, kills in killer.kills.items():
        proven = f", {killer.in_publication[victim]} in mid-publication" * (victim in PUBLISHERS)
        print(f"Killed {victim}: {kills} times{proven}")
    missed = (each for each in PUBLISHERS if killer.kills[each] and not killer.in_publication[each])
    return [f"no {victim} was killed in mid-publication" for victim in missed]


def start(options: argparse.Namespace, folder: Path, disk: Path, stack: ExitStack) -> Site:
    if options.embedded or options.full_disk:
        return stack.enter_context(running_embedded(folder, disk))
    team = stack.enter_context(running_team(folder))
    team.server.run(*SERVICES)
    team.server.wait_for_web()
    return team


def summarise(clients: Sequence[Client]) -> None:
    events, jobs, decisions = (
        sum(len(getattr(client, name)) for client in clients)
        for name in ("events", "jobs", "decisions")
    )
    print(f"Acknowledged: {events} events, {jobs} captures, {decisions} proposals decided")
    answers = sorted(sum((client.answers for client in clients), Counter()).items())
    print("Answers:", ", ".join(f"{count} × {status or 'none'}" for status, count in answers))


def run(options: argparse.Namespace, folder: Path) -> list[str]:
    with ExitStack() as stack:
        disk = stack.enter_context(small_disk(folder / "disk")) if options.full_disk else folder
        site = start(options, folder, disk, stack)
        clients = [
            Client(site.server, f"shop-{number}", disk / f"shop-{number}", is_git=bool(number % 2))
            for number in range(PROJECTS)
        ]
        with steady_load(site, clients, options.seed):
            if options.full_disk:
                problems = [each for _ in range(FILLS) for each in fill_and_free(disk, clients)]
            else:
                problems = kill_repeatedly(site, clients, options.kills, options.seed)
        wait_for_rest(site)
        summarise(clients)
        return problems + violations(site, clients)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--embedded", action="store_true")
    parser.add_argument("--full-disk", action="store_true")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it stops what it started.
    started, folder = time.monotonic(), Path(tempfile.mkdtemp(prefix="hardwon-faults-"))
    print(f"Logs are in {folder}, which is kept if a check fails.", file=sys.stderr)
    problems = run(options, folder)
    print(*problems, f"{len(problems)} violations in {time.monotonic() - started:.0f} s", sep="\n")
    if not problems:
        shutil.rmtree(folder)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
