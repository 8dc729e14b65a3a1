import pytest

from hardwon.cli.hooks.failures import is_probe, reportable_error


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn 'a|b; c' src 2>&1 | head -5",
        "cd web && LC_ALL=C /usr/bin/diff a b",
        "[ -f .env ] && echo yes",
        "command -v node || which nodejs",
        "git -C web grep TODO\nls missing",
    ],
)
def test_a_command_that_only_looks_is_a_probe(command):
    assert is_probe(command)


@pytest.mark.parametrize(
    "command",
    ["npm test", "pytest 2>&1 | grep FAILED", "ls\nmake", "echo $(make)", "git push", "cat <<E\n'"],
)
def test_a_command_that_does_work_is_not(command):
    assert not is_probe(command)


@pytest.mark.parametrize(
    ("tool", "error"),
    [
        ("Read", "EISDIR: illegal operation on a directory"),
        ("Edit", "String to replace not found in file."),
        ("mcp__hardwon__read", "No such doc."),
        ("Bash", "Exit code 1\n"),
    ],
)
def test_a_slip_or_a_bare_status_is_not_an_error(tool, error):
    assert reportable_error(tool=tool, command="", error=error) == ""


@pytest.mark.parametrize(
    ("output", "is_error"),
    [("fatal: unable to read 9a1b47ba", True), ("fatal: ambiguous argument 'v9'", False)],
)
def test_a_probe_is_an_error_only_if_it_finds_something_broken(output, is_error):
    error = reportable_error(tool="Bash", command="git log v9", error=f"Exit code 128\n{output}")

    assert bool(error) == is_error
