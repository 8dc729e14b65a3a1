"""The services of docker-compose.yml as processes of this machine, Postgres and Redis included.

Hardwon's commands and health checks are the file's own. Only addresses and folders differ.
"""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil
import psycopg

from bench.faults.compose import read_services
from bench.faults.processes import Service
from hardwon.server.probe import is_answering
from tests.fixtures.server import HARDWON, Server, free_port, plain_environment
from tests.fixtures.worker import wait_until

SERVICES = ("web", "worker", "model-worker", "scheduler")
# A restarted container takes about this long, and requests should meet the outage.
DOWNTIME_SECONDS = 1


class Host(Server):
    """A machine with a data folder of its own."""

    def __init__(self, folder: Path, dot_env: dict[str, str], addresses: dict[str, str]) -> None:
        folder.mkdir()
        super().__init__(folder, HARDWON, {})
        own = {"HARDWON_BIND": "127.0.0.1", "HARDWON_PORT": str(self.port)}
        self.definitions = read_services(dot_env | own)
        self.environment |= self.definitions["web"].environment | addresses
        self.environment |= {
            "HARDWON_DATA": str(folder / "data"),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        }
        self.services: dict[str, Service] = {}

    def migrate(self) -> None:
        command = self.definitions["migrate"].command
        subprocess.run(
            command, env=self.environment, cwd=self.folder, stdout=subprocess.DEVNULL, check=True
        )

    def run(self, *names: str) -> None:
        for name in names:
            command, check, _ = self.definitions[name]
            options = {"env": self.environment, "cwd": self.folder}
            self.services[name] = service = Service(command, check, self.folder / "log", options)
            self.cleanup.callback(service.stop)
            service.start()

    def wait_for_web(self) -> None:
        def is_up() -> bool:
            self.services["web"].ensure_running()
            return is_answering("127.0.0.1", self.port, patience=5)

        wait_until(is_up, timeout=120)


class Team:
    """Faults strike its first host, and what all hosts share."""

    victims = ("web", "worker", "redis", "postgres")

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder, self._stack = folder, stack
        self.dot_env = {
            "POSTGRES_PASSWORD": f"@/:%{secrets.token_hex()}",
            "HARDWON_SECRET_KEY": secrets.token_urlsafe(50),
        }
        self._definitions = read_services(self.dot_env)
        self._addresses: dict[str, str] = {}
        self.shared = {"postgres": self._postgres(), "redis": self._redis()}
        for service in self.shared.values():
            stack.callback(service.stop)
            service.start()
            wait_until(service.is_healthy)
        with self._connect("postgres") as postgres:
            postgres.execute("CREATE DATABASE hardwon")
        self.server = self.add_host("a")
        self.server.migrate()

    def add_host(self, name: str, **settings: str) -> Host:
        host = Host(self.folder / name, self.dot_env | settings, self._addresses)
        self._stack.enter_context(host.cleanup)
        return host

    def connect(self) -> psycopg.Connection[Any]:
        return self._connect("hardwon")

    def processes(self, victim: str) -> list[psutil.Process]:
        return self._service(victim).processes()

    def kill(self, victim: str) -> None:
        self._service(victim).kill()

    def revive(self, victim: str) -> None:
        service = self._service(victim)
        if victim in self.shared:
            time.sleep(DOWNTIME_SECONDS)
        service.start()
        if victim in self.shared:
            wait_until(service.is_healthy)
        self.server.wait_for_web()

    def _service(self, name: str) -> Service:
        return (self.shared | self.server.services)[name]

    def _connect(self, database: str) -> psycopg.Connection[Any]:
        password = self.dot_env["POSTGRES_PASSWORD"]
        url = self._addresses["DATABASE_URL"]
        return psycopg.connect(url, dbname=database, password=password, autocommit=True)

    def _postgres(self) -> Service:
        programs = max(
            Path("/usr/lib/postgresql").glob("*/bin"), key=lambda p: float(p.parent.name)
        )
        home = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        port, definition = free_port(), self._definitions["postgres"]
        environment = {"PATH": str(programs), "PGPORT": str(port), "PGDATA": str(home / "data")}
        options: dict[str, Any] = {"env": environment, "cwd": home}
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            shutil.chown(home, "postgres")
            options["user"] = "postgres"
        (home / "password").write_text(definition.environment["POSTGRES_PASSWORD"])
        user = definition.environment["POSTGRES_USER"]
        initdb = ["initdb", "-U", user, "--pwfile=password", "--auth=scram-sha-256", "--no-sync"]
        initdb += ["--encoding=UTF8", "--locale=C.UTF-8"]
        subprocess.run(initdb, capture_output=True, check=True, **options)
        self._addresses["DATABASE_URL"] = f"postgres://{user}@127.0.0.1:{port}/hardwon"
        # A killed process loses nothing that the kernel holds, so fsync would only add time.
        command = ["postgres", "-h", "127.0.0.1", "-k", str(home), "-c", "fsync=off"]
        return Service(command, definition.health_check, self.folder / "postgres.log", options)

    def _redis(self) -> Service:
        port, (command, (client, *check), _) = str(free_port()), self._definitions["redis"]
        self._addresses["REDIS_URL"] = f"redis://127.0.0.1:{port}/0"
        return Service(
            [*command, "--bind", "127.0.0.1", "--port", port],
            [client, "-p", port, *check],
            self.folder / "redis.log",
            {"env": plain_environment(), "cwd": self.folder},
        )


@contextmanager
def running_team(folder: Path) -> Iterator[Team]:
    """Migrated, with none of Hardwon's services started yet."""
    with ExitStack() as stack:
        yield Team(folder, stack)
