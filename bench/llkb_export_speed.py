"""How long the whole `hardwon llkb export` command takes, as a store grows.

    python -m bench.llkb_export_speed [--lessons 10000 20000 40000] [--runs 3]

Every lesson is confident enough and has a trigger of its own, so each is read and written.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.support.measuring import exit_status

TARGET_LESSONS, TARGET_SECONDS = 10_000, 1
REMEDIES = [
    ("selector", 'Use data-testid="order-{}", as the toolbar has two of these'),
    ("selector", "page.getByRole('button', {{ name: 'Order {}' }})"),
    ("timing", "wait {} ms for the totals to settle"),
    ("navigation", "await page.goto('/orders/{}')"),
    ("ui-interaction", "Click the 'Order {}' button in the side panel"),
    ("assertion", "await expect(page.getByTestId('total-{}')).toBeVisible()"),
]
WHEN = "2026-01-15T09:30:00.000Z"


def lesson(number: int) -> dict[str, object]:
    category, remedy = REMEDIES[number % len(REMEDIES)]
    return {
        "id": f"L{number:05}",
        "title": f"Order {number} needs care",
        "pattern": remedy.format(number),
        "trigger": f"review the details of order {number}",
        "category": category,
        "scope": "app-specific",
        "journeyIds": ["JRN-0001"],
        "metrics": {"occurrences": 12, "successRate": 0.95, "confidence": 0.9}
        | dict.fromkeys(["firstSeen", "lastSuccess", "lastApplied"], WHEN),
        "validation": {"humanReviewed": False},
    }


def time_export(root: Path) -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    command = [Path(sys.executable).with_name("hardwon"), "llkb", "export", "--for-autogen"]
    started, used = time.perf_counter(), processor_seconds()
    subprocess.run([*command, "--llkb-root", root, "-o", root], check=True, capture_output=True)
    return time.perf_counter() - started, processor_seconds() - used


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, nargs="+", default=[10_000, 20_000, 40_000])
    parser.add_argument("--runs", type=int, default=3)
    arguments, targets = parser.parse_args(), {}
    for count in arguments.lessons:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            (root / "config.yml").write_text("enabled: true\n")
            lessons = [lesson(number) for number in range(count)]
            (root / "lessons.json").write_text(json.dumps({"lessons": lessons}, indent=2))
            runs = [time_export(root) for _ in range(arguments.runs)]
        clock, processor = map(statistics.median, zip(*runs, strict=True))
        print(f"{count:>7,} lessons: {clock:.2f} s ({processor:.2f} s of processor), median")
        if count <= TARGET_LESSONS:
            targets[f"{count:,} lessons in {TARGET_SECONDS} s"] = clock < TARGET_SECONDS
    return exit_status(targets)


if __name__ == "__main__":
    sys.exit(main())
