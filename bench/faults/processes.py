"""Programs that this benchmark starts, freezes and kills. It signals no others."""

import os
import signal
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from tests.fixtures.worker import wait_until


def family(process: psutil.Process) -> list[psutil.Process]:
    """With its forks. A git that it runs is left out, and so may push after its parent's death."""
    members = [process]
    for child in process.children():
        with suppress(psutil.Error):
            members += [child] if child.name() == process.name() else []
    return members


def send(processes: Iterable[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def kill(processes: list[psutil.Process]) -> None:
    send(processes, signal.SIGKILL)
    wait_until(lambda: all(map(_is_dead, processes)))


def _is_dead(process: psutil.Process) -> bool:
    try:
        # The first thread is a zombie while the others still hold the sockets.
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True


@dataclass
class Service:
    """What a container would run."""

    command: list[str]
    health_check: list[str]
    log: Path
    options: dict[str, Any]  # For subprocess: its environment, folder and user.
    process: subprocess.Popen[bytes] | None = field(default=None, init=False)

    def start(self) -> None:
        if self.process:
            self.process.wait()
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, process_group=0, **self.options
            )

    def stop(self) -> None:
        if self.process and self.process.poll() is None:
            self.kill()
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def kill(self) -> None:
        send(self.processes()[:1], signal.SIGSTOP)  # Or it could fork after they are listed.
        kill(self.processes())

    def processes(self) -> list[psutil.Process]:
        assert self.process
        return family(psutil.Process(self.process.pid))

    def ensure_running(self) -> None:
        if not self.process or self.process.poll() is not None:
            raise RuntimeError(f"{self.command} has ended:\n{self.log.read_text()[-5000:]}")

    def is_healthy(self) -> bool:
        self.ensure_running()
        check = subprocess.run(self.health_check, capture_output=True, **self.options)
        return check.returncode == 0
