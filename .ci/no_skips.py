"""A pytest plugin: a skipped test has checked nothing, so it fails the run."""

import pytest


def pytest_sessionfinish(session: pytest.Session) -> None:
    reporter = session.config.pluginmanager.getplugin("terminalreporter")
    if reporter.stats.get("skipped") or reporter.stats.get("xfailed"):
        reporter.write_line("\nSkipped tests and expected failures fail this run.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
