import pytest

from knowledge.capture.agents.contract import NothingSolved
from tests.knowledge.capture.agents.offline.talks import edit, extract, reply, run, solved, user

ADVICE = [
    user("The worker crashes on start-up.\n\nKeyError: 'region'"),
    reply(
        "That happens when `load_config` runs before the environment is read. Move the call:\n\n"
        "```python\nload_dotenv()\nconfig = load_config()\n```"
    ),
]


@pytest.mark.parametrize(
    "answer",
    [
        "perfect, it boots. ty",
        "Yep, runs. Thanks!",
        "Brilliant, just one clean start now.",
        "Deployed that, haven't seen the crash since.",
        "That sorted it.",
    ],
)
def test_people_confirm_a_fix_in_many_ways(answer):
    solution = extract(*ADVICE, user(answer))

    assert solution.verified
    assert solution.root_cause.markdown.startswith("`load_config` runs before")


@pytest.mark.parametrize(
    "answer", ["Thanks, I'll try that tomorrow.", "Great, trying it now.", "Thanks, it fails now."]
)
def test_thanks_alone_confirm_nothing(answer):
    with pytest.raises(NothingSolved):
        extract(*ADVICE, user(answer))


def test_a_story_needs_no_word_for_its_cause():
    solution = extract(
        user(
            "Lost a day to this one. The import kept crashing on big files. Doubling the memory "
            "only bought us a week. `read_rows` builds one list of the whole file. Replaced it "
            "with a generator and memory now stays flat."
        )
    )

    assert solution.problem.markdown.startswith("The import kept crashing")
    assert solution.dead_ends == ["Doubling the memory only bought us a week."]
    assert solution.cause_summary == "`read_rows` builds one list of the whole file."
    assert solution.verified


def test_the_plan_that_failed_is_not_told_as_the_fix():
    opening, *rest = solved()
    solution = extract(
        opening,
        reply("I'll clear the `currency_code` cache in `total_price` for guest carts."),
        edit("shop/cache.py", "@@\n+cache.clear()"),
        run("pytest", "KeyError: 'currency_code'\n1 failed", "failed"),
        *rest[:3],
    )

    assert "Clear the" in solution.problem.markdown
    assert "Clear the" not in solution.fix.markdown
