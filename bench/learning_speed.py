"""How long learning's operations take in a large project.

    python -m bench.learning_speed [--learnings 100000] [--events 1000000]

This adds a project, and uses it again on later runs, so point HARDWON_DATA or DATABASE_URL at a
scratch database. Exits 1 if a target is missed.
"""

import argparse
import logging
import os
import random
import sys
import time
from collections.abc import Callable

import django
import numpy as np

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hardwon.settings")
django.setup()

from django.conf import settings  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402

from bench import learning_history  # noqa: E402
from bench.synthetic_errors import error  # noqa: E402
from core.accounts.models import User  # noqa: E402
from core.projects.models import Project  # noqa: E402
from learning.actions.advice import advise  # noqa: E402
from learning.actions.detection import detect_applications  # noqa: E402
from learning.errors.ingest import record_errors  # noqa: E402
from learning.errors.reports import make_report  # noqa: E402

Event = dict[str, str]
# Its target in ms, its runs, and what to time. That says whether it found what it should.
Operation = tuple[int, int, Callable[[Event], object]]


def large_project(learnings: int, events: int) -> Project:
    call_command("migrate", verbosity=0)
    slug, folder = f"speed-{learnings}-{events}", str(settings.DATA_DIR)
    project, is_new = Project.objects.get_or_create(slug=slug, name=slug, folder=folder)
    if is_new:
        learning_history.add_learnings(project, learnings)
        learning_history.add_repeats(project, events - learnings)
        learning_history.add_applications(project, learnings // 10)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum would have, over the year.
    return project


def operations(project: Project) -> dict[str, Operation]:
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get_or_create(username="benchmark", is_superuser=True)[0])

    def lookup(event: Event) -> bool:
        return record_errors(project, [make_report(**event)])[0].verdict != "FORGIVEN"

    def bonus(event: Event) -> object:
        line = make_report(**event).signature.line
        content = f"To prevent repeat of {line}, I added a check for it before {event['context']}."
        return detect_applications(project, role=event["role"], content=content)

    def page(path: str) -> Callable[[Event], bool]:
        return lambda event: client.get(f"/p/{project.slug}/{path}").status_code == 200

    return {
        "Look up and record a repeat": (50, 300, lookup),
        "Match patterns": (20, 300, lambda event: advise(project, context=event["context"])),
        "Detect a bonus": (10, 300, bonus),
        "Dashboard, 30 days": (300, 30, page("dashboard/?days=30")),
        "Dashboard, 365 days": (300, 30, page("dashboard/?days=365")),
        "Dashboard, one role": (300, 30, page("dashboard/?days=30&role=Developer")),
        "List of learnings": (300, 20, page("learnings/")),
        "List of errors": (300, 20, page("errors/")),
        "A role's ledger": (300, 20, page("scores/ledger/?role=Developer")),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learnings", type=int, default=100_000)
    parser.add_argument("--events", type=int, default=1_000_000)
    sizes = parser.parse_args()
    logging.disable(logging.WARNING)
    project, chance, missed = large_project(sizes.learnings, sizes.events), random.Random(), False
    print(f"{connection.vendor}: {project.learnings.count():,} learnings,", end=" ")
    print(f"{project.errors.count():,} events, load {os.getloadavg()[0]:.1f}")
    for name, (target, runs, operation) in operations(project).items():
        times, found = [], 0
        for _ in range(runs):
            event, started = error(chance.randrange(sizes.learnings), chance), time.perf_counter()
            found += bool(operation(event))
            times.append(1000 * (time.perf_counter() - started))
        median, slow = np.percentile(times, [50, 95])
        print(
            f"{name}: first {times[0]:.0f} ms, median {median:.1f}, p95 {slow:.1f}"
            f" (target {target}); {found} of {runs} answered"
        )
        missed |= slow >= target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
