"""Generated requests against the OpenAPI document, then awkward values at every other door.

    python -m bench.api_fuzz [--examples 15] [--seed 1] [--only api|doors]

It starts a server of its own, on Postgres if DATABASE_URL is set. It fails on a server error, on
a traceback in the server's log, and on an answer that the document does not describe.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.robustness.seeding import seed
from tests.fixtures.server import ServedProject, running_server

ROOT = Path(__file__).parents[1]
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]


def run_schemathesis(project: ServedProject, *, examples: int, seed: int) -> bool:
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run"),
        f"{project.server.url}/api/v1/schema/",
        f"--header=Authorization: Bearer {project.add_token('admin')}",
        f"--checks={','.join(CHECKS)}",
        f"--max-examples={examples}",
        f"--seed={seed}",
        *("--phases=coverage,fuzzing", "--continue-on-failure", "--no-shrink", "--no-color"),
        *("--generation-database=none", "--suppress-health-check=all", "--warnings=off"),
        *("--generation-with-security-parameters=false", "--request-timeout=60"),
    ]
    hooks = {"SCHEMATHESIS_HOOKS": "bench.robustness.aiming", "FUZZED_PROJECT": project.slug}
    environment = {**os.environ, **hooks, "PYTHONPATH": str(ROOT)}
    return subprocess.run(command, cwd=project.server.folder, env=environment).returncode == 0


def try_doors(project: ServedProject) -> bool:
    command = [sys.executable, "-m", "bench.robustness.doors", project.slug]
    return subprocess.run(command, cwd=ROOT, env=project.server.environment).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--examples", type=int, default=15, help="Random requests to each route.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=["api", "doors"])
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, running_server(Path(folder)) as server:
        seed(project := server.add_project())
        # The doors go first: they leave the database as it was.
        passed = options.only == "api" or try_doors(project)
        if options.only != "doors":
            passed &= run_schemathesis(project, examples=options.examples, seed=options.seed)
        log = server.log
    tracebacks = len(re.findall("Traceback", log))
    print(f"Tracebacks in the server's log: {tracebacks}")
    if tracebacks:
        print(log, file=sys.stderr)
    sys.exit(not passed or tracebacks > 0)


if __name__ == "__main__":
    main()
