"""Unmodified SDKs against a real server, with the DSN that `manage dsn` prints."""

import subprocess
import sys

import pytest

PYTHON_APP = """
import logging, sys, sentry_sdk
from sentry_sdk.integrations.logging import LoggingIntegration

sentry_sdk.init(
    dsn=sys.argv[1], traces_sample_rate=1, shutdown_timeout=60, auto_enabling_integrations=False,
    integrations=[LoggingIntegration(event_level=logging.ERROR)],
)
sentry_sdk.get_global_scope().set_tag("role", "@developer")
sentry_sdk.get_global_scope().add_attachment(bytes=b"\\n\\0\\xff", filename="dump")
try:
    try:
        {}["sku"]
    except KeyError as cause:
        raise ValueError("the price list is incomplete") from cause
except ValueError:
    sentry_sdk.capture_exception()
for customer in ["ada", "bob"]:
    logging.error("order of user %s was lost", customer)
try:
    raise ExceptionGroup("in a task group", [TimeoutError("warehouse is silent")])
except ExceptionGroup:
    sentry_sdk.capture_exception()
"""

NODE_APP = """
const Sentry = require("@sentry/node");
Sentry.init({ dsn: process.argv[1], release: "1" });
Sentry.getGlobalScope().setTag("role", "@developer");
Sentry.captureException(new RangeError("cart is too heavy", { cause: new TypeError("no scale") }));
Sentry.captureMessage("disk is full");
for (const name of ["ada", "bob"]) {
  Sentry.captureMessage(Sentry.parameterize`order of user ${name} was lost`);
}
Sentry.captureException(new SyntaxError("a line of the log\\n".repeat(70000) + "bad token"));
Sentry.close(60000);
"""


def learned(served):
    learnings = served.api.get("learnings/", params={"role": "Developer"}).json()["results"]
    return {each["error_line"]: each["occurrences"] for each in learnings}


def occurrences(learnings, *phrases):
    return [sum(n for line, n in learnings.items() if phrase in line) for phrase in phrases]


def test_the_python_sdk_s_errors_become_learnings(served):
    dsn = served.server.manage("dsn", served.slug)

    subprocess.run([sys.executable, "-c", PYTHON_APP, dsn], check=True, timeout=120)

    learnings = learned(served)
    assert occurrences(learnings, "price list", "was lost", "warehouse") == [1, 2, 1]
    assert len(learnings) == 3


@pytest.mark.node
def test_the_node_sdk_s_errors_become_learnings(served, npm_install):
    dsn, folder = served.server.manage("dsn", served.slug), npm_install("@sentry/node@11.27.0")

    subprocess.run(["node", "-e", NODE_APP, dsn], cwd=folder, check=True, timeout=120)

    learnings = learned(served)
    assert occurrences(learnings, "too heavy", "disk is full", "was lost") == [1, 1, 2]
    assert len(learnings) == 4
