"""Follows a job on the server to its end."""

from hardwon.cli.client import Client
from hardwon.cli.output import Json, tell

UNFINISHED = ("queued", "running")
MARKS = {"running": "[..]", "ok": "[ok]", "failed": "[!]", "skipped": "[skip]"}


def finished_job(client: Client, job_id: int, *, narrate: bool = True) -> Json:
    told: set[str] = set()
    for job in client.poll(f"jobs/{job_id}/"):
        for line in progress(job) if narrate else []:
            if line not in told:
                told.add(line)
                tell(line)
        if job["status"] not in UNFINISHED:
            break
    return job


def progress(job: Json) -> list[str]:
    return [
        f"  {MARKS[step['status']]} {step['label']}"
        + (f": {step['detail']}" * bool(step["detail"]))
        for step in job["steps"]
        if step["status"] in MARKS
    ]
