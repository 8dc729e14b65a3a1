import pytest

from knowledge.capture.agents.offline.language.errors import find_failure
from knowledge.capture.agents.offline.language.markup import inert
from knowledge.capture.agents.offline.language.voice import instruction, statement


@pytest.mark.parametrize(
    "line",
    [
        "ValueError: bad width",
        "src/app.ts(4,9): error TS2322: Type 'string' is not assignable to type 'number'.",
        "error[E0382]: borrow of moved value: `name`",
        "main.c:7:3: error: expected ';' before 'return'",
        "panic: assignment to entry in nil map",
        "java.lang.IllegalStateException: pool is closed",
        "bash: jq: command not found",
    ],
)
def test_the_error_is_found_among_other_output(line):
    assert find_failure(f"starting up\n{line}\ndone").headline == line


@pytest.mark.parametrize(
    "line",
    ['raise ValueError("bad width")', "Found 0 errors.", '+\treturn errors.New("not found")'],
)
def test_code_and_good_news_are_not_errors(line):
    assert find_failure(line) is None


def test_the_failing_test_is_preferred_to_errors_that_passing_tests_print():
    output = (
        "Error: no such user\n" + "ok\n" * 30 + "--- FAIL: TestSum (0.00s)\n    sum_test.go:9: 3, 4"
    )
    failure = find_failure(output)

    assert (failure.test, failure.headline) == ("TestSum", "sum_test.go:9: 3, 4")


@pytest.mark.parametrize(
    ("said", "stated"),
    [
        (
            "You're absolutely right! Your cache key ignores the locale.",
            "The cache key ignores the locale.",
        ),
        ("The lock is never released - let me fix that.", "The lock is never released."),
        ("I've removed the second listener.", "Removed the second listener."),
        ("Let me look at the logs.", ""),
        ("Here's the fix:", ""),
    ],
)
def test_a_statement_loses_its_chat_voice(said, stated):
    assert statement(said).rstrip(".") == stated.rstrip(".")


def test_an_announced_change_becomes_an_instruction():
    assert instruction("I'm pinning the driver to 2.4.") == "Pin the driver to 2.4."


def test_markup_in_prose_is_escaped_but_code_is_not():
    assert inert("<script> in `<b>` ![x](y)") == "&lt;script> in `<b>` !\\[x](y)"
