import click
import pytest

from hardwon.server.supervisor import MAX_EARLY_DEATHS, Child


def test_a_process_that_cannot_start_is_not_restarted_for_ever():
    child = Child(["no-such-role"])
    for _ in range(MAX_EARLY_DEATHS - 1):
        child.process.wait()
        child.restart()
    child.process.wait()

    with pytest.raises(click.ClickException, match="keeps failing"):
        child.restart()
