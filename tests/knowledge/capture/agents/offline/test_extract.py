import pytest

from knowledge.capture.agents.contract import NothingSolved
from tests.knowledge.capture.agents.offline.talks import (
    CAUSE,
    ERROR,
    edit,
    extract,
    reply,
    run,
    solved,
    user,
)

OTHER_PROBLEM = [
    user("ImportError: cannot import name 'mailer' from 'shop.notify'"),
    reply("The cause is that `mailer` was renamed to `postman`, so the old import fails."),
    edit("shop/orders.py", "@@\n-from shop.notify import mailer\n+from shop.notify import postman"),
]


def test_the_error_is_quoted_exactly():
    assert f"```text\n{ERROR}\n```" in extract(*solved()).problem.markdown


def test_the_cause_is_stated_without_the_chat_around_it():
    assert (
        extract(*solved()).root_cause.markdown
        == "`total_price` reads `currency_code`, but guest carts never have it."
    )


def test_the_fix_has_its_description_place_and_diff():
    fix = extract(*solved()).fix.markdown

    assert fix.startswith("Changed `total_price` to use `SHOP_CURRENCY` for guest carts.")
    assert "`shop/cart.py:41`" in fix
    assert '+    code = cart.get("currency_code", SHOP_CURRENCY)' in fix


def test_each_section_cites_its_entries():
    solution = extract(*solved())

    assert solution.problem.sources == [1]
    assert solution.root_cause.sources == [2]
    assert solution.fix.sources == [3, 4, 5]


def test_a_passing_test_verifies_the_fix():
    solution = extract(*solved())

    assert solution.verified
    assert solution.check == "pytest tests/test_cart.py"


@pytest.mark.parametrize("after", [[], [run("ruff check .", "All checks passed!")]])
def test_a_fix_that_no_telling_check_followed_is_only_applied(after):
    solution = extract(*solved()[:3], *after)

    assert not solution.verified
    assert "Applied, not verified" in solution.fix.markdown


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ([edit(outcome="rejected")], "rejected"),
        ([edit(outcome="failed")], "could not be applied"),
        ([edit(outcome="undone")], "undone"),
        ([reply("You could use `cart.get` with a default. Want me to?")], "only offered"),
        ([edit(), user("Still the same error."), reply("That is odd.")], "still there"),
        ([edit(), run("pytest", f"E   {ERROR}\n1 failed", "ok")], "still there"),
        ([edit("docs/known.md", "@@\n+Guests cannot use gift cards.")], "Only documentation"),
    ],
)
def test_an_unsolved_problem_is_refused_with_what_happened(ending, reason):
    with pytest.raises(NothingSolved, match=reason):
        extract(user(ERROR), reply(CAUSE), *ending)


def test_a_feature_that_met_a_lint_error_is_not_a_solved_problem():
    with pytest.raises(NothingSolved, match="no problem"):
        extract(
            user("Add a currency picker to the cart"),
            edit(),
            run("ruff check", "shop/cart.py:3:1: F401 `os` imported but unused", "failed"),
            edit(diff="@@\n-import os"),
            run("ruff check", "All checks passed!"),
            hint="currency picker",
        )


def test_a_hint_finds_a_failure_inside_other_work():
    solution = extract(
        user("Add a currency picker to the cart"),
        edit("shop/picker.py", "@@\n+PICKER = True"),
        run("pytest", f"E   {ERROR}\n1 failed", "failed"),
        *solved()[1:],
        hint="KeyError currency_code",
    )

    assert ERROR in solution.problem.markdown
    assert "picker.py" not in solution.fix.markdown


@pytest.mark.parametrize(
    ("hint", "path"), [("guest checkout", "cart.py"), ("mailer import", "orders.py")]
)
def test_the_hint_chooses_between_two_problems(hint, path):
    assert path in extract(*solved(), *OTHER_PROBLEM, hint=hint).fix.markdown


def test_a_failed_attempt_is_listed_and_kept_out_of_the_fix():
    solution = extract(
        user(ERROR),
        reply("Let me clear the session cache on login."),
        edit("shop/login.py", "@@\n+    session.clear()"),
        user("Still the same error."),
        *solved()[1:],
    )

    assert (
        "### What didn't work\n\n- Clear the session cache on login." in solution.problem.markdown
    )
    assert "login.py" not in solution.fix.markdown


def test_updating_a_test_to_the_new_behaviour_is_no_failed_attempt():
    solution = extract(
        *solved()[:3],
        run("pytest", "E   AssertionError: expected a refusal\n1 failed", "failed"),
        edit("tests/test_cart.py", "@@\n-    assert refused\n+    assert accepted"),
        run("pytest", "4 passed"),
    )

    assert solution.dead_ends == []
    assert "shop/cart.py" in solution.fix.markdown


def test_lines_that_were_added_and_removed_again_leave_no_trace():
    probe = ' def total_price(cart):\n{}    started = clock()\n     code = cart["currency_code"]'
    first, *rest = solved()
    added, removed = (edit(diff="@@\n" + probe.format(sign)) for sign in "+-")

    assert "clock" not in extract(first, added, removed, *rest).fix.markdown


def test_later_work_is_not_part_of_the_fix():
    later = [user("Now add a footer to the page"), edit("shop/footer.html", "@@\n+<footer>")]

    assert "footer" not in extract(*solved(), *later).fix.markdown


def test_a_fix_can_be_a_command():
    solution = extract(
        user("git commit is broken:\nfatal: Unable to create '.git/index.lock': File exists."),
        reply("The cause is a stale `index.lock` that a crashed editor never removed."),
        run("rm .git/index.lock"),
    )

    assert "```sh\nrm .git/index.lock\n```" in solution.fix.markdown


def test_a_chat_without_tools_is_solved_when_the_person_confirms():
    solution = extract(
        user(ERROR),
        reply(f"{CAUSE} Use a default:\n```python\ncart.get('currency_code', 'EUR')\n```"),
        user("that worked, thanks"),
    )

    assert solution.verified
    assert "```python\ncart.get('currency_code', 'EUR')\n```" in solution.fix.markdown
    assert "thanks" not in solution.fix.markdown


def test_a_story_in_prose_is_sorted_into_its_sections():
    solution = extract(
        user(
            "Uploads over 1 MB failed in staging. I tried raising the app's limit, but that didn't "
            "help. It turned out that the proxy caps request bodies. We set the cap to 20 MB in "
            "proxy.conf. Uploads work fine now, all tests pass."
        )
    )

    assert solution.dead_ends == ["Tried raising the app's limit, but that didn't help."]
    assert solution.cause_summary == "The proxy caps request bodies."
    assert solution.fix_summary == "Set the cap to 20 MB in proxy.conf."
    assert solution.verified


def test_a_story_without_a_fix_is_refused():
    with pytest.raises(NothingSolved, match="no fix"):
        extract(user("Uploads fail in staging. Maybe the proxy is to blame. Any ideas?"))


def test_quoted_backticks_cannot_close_the_fence():
    solution = extract(*solved()[:2], edit(diff="@@\n-old = 1\n+```\n+# Heading"))

    assert "````diff\n" in solution.fix.markdown


def test_paths_under_a_home_folder_become_relative():
    trace = f'  File "/home/ann/work/shop/cart.py", line 41, in total_price\n{ERROR}'

    assert 'File "shop/cart.py", line 41' in extract(*solved(trace)).problem.markdown


def test_a_fix_does_not_count_when_the_same_error_is_pasted_later():
    later = [user("Add a footer"), edit("footer.html", "@@\n+<footer>"), user(ERROR), reply("Odd.")]

    with pytest.raises(NothingSolved, match="came back"):
        extract(*solved()[:3], *later)
