"""Chats without tools, and fixes told only in words."""

import pytest

from knowledge.capture.agents.contract import NothingSolved
from tests.knowledge.capture.agents.offline.talks import analyze, extract, reply, user

OFFER = [
    user("Websocket connections drop after a minute in production."),
    reply("The cause is nginx's `proxy_read_timeout`, which defaults to 60s. Set it to 3600s."),
]
CONTAINER = [
    user("The container fails on start:\n\nexec /bin/entrypoint.sh: exec format error"),
    reply("Try building with `--platform linux/amd64`."),
    user("Tried that, same error."),
    reply("Does the script have a shebang?"),
    user("I removed the blank line above the shebang and the container starts now."),
    reply("That explains it. The kernel only honours a shebang in the first two bytes."),
]
UPLOADS = user(
    "Note for whoever hits this next: uploads kept failing with a 413 on staging. I assumed it was "
    "Django and raised its limit. Didn't help. It was the ingress all along: ingress-nginx limits "
    "bodies to 1m by default. I added `proxy-body-size: 50m` to k8s/ingress.yaml and a 40 MB file "
    "uploads fine. Any service that takes files needs this annotation."
)


@pytest.mark.parametrize(
    "answer",
    [
        "It worked for a few minutes but now they're dropping again.",
        "That fixed it, but then the drops came back.",
        "The error showed up in the log an hour later.",
        "A 502 appears now.",
        "I went through the proxy settings.",
    ],
)
def test_an_outcome_that_is_not_good_solves_nothing(answer):
    with pytest.raises(NothingSolved):
        extract(*OFFER, user(answer))


@pytest.mark.parametrize(
    "check",
    [
        "I replayed yesterday's traffic: 4,180 sessions, 4,180 clean closes.",
        "We monitored the dashboard overnight, with zero reconnects.",
        "I ran the soak script again, with zero reconnects.",
    ],
)
def test_checking_a_fix_is_not_taken_for_the_fix(check):
    solution = extract(*OFFER, user(f"That fixed it. {check}"))

    assert "Set it to 3600s" in solution.fix.markdown
    assert solution.verified


def test_a_confirmation_can_be_taken_back():
    with pytest.raises(NothingSolved, match="still there"):
        extract(*OFFER, user("That worked!"), user("Spoke too soon."))


def test_a_good_outcome_confirms_a_fix_given_in_a_few_words():
    solution = extract(*OFFER, user("Connections have stayed up for two hours."))

    assert solution.verified
    assert "Set it to 3600s" in solution.fix.markdown


def test_the_person_may_report_a_fix_of_their_own():
    solution = extract(*CONTAINER)

    assert solution.fix_summary == "Removed the blank line above the shebang."
    assert solution.cause_summary.startswith("The kernel only honours")
    assert "--platform" in solution.dead_ends[0]


def test_output_after_a_colon_is_quoted_as_the_error():
    assert analyze(*CONTAINER).symptoms == ["exec /bin/entrypoint.sh: exec format error"]


def test_applying_the_offered_change_keeps_its_description():
    answer = user("I applied your change to the staging cluster and chat connects now.")

    assert "3600s" in extract(*OFFER, answer).fix.markdown


def test_a_story_is_sorted_into_its_sections():
    solution = extract(UPLOADS)

    assert solution.dead_ends == ["Assumed it was Django and raised its limit. Didn't help."]
    assert solution.cause_summary == "ingress-nginx limits bodies to 1m by default."
    assert solution.fix_summary == "Added `proxy-body-size: 50m` to k8s/ingress.yaml."
    assert solution.stated_advice == ["Any service that takes files needs this annotation."]
    assert solution.verified


@pytest.mark.parametrize(
    ("report", "title"),
    [
        ("The photo export has been crashing since Tuesday.", "Photo export crashing"),
        (
            "Customers in Peru were seeing invoice totals 100 times too large.",
            "Invoice totals 100 times too large",
        ),
    ],
)
def test_a_title_leaves_the_narration_out(report, title):
    assert analyze(user(f"{report} Fixed it by pinning `babel` to 2.14.")).title == title


def test_the_opening_does_not_repeat_the_title():
    analysis = analyze(*OFFER, user("That worked."))

    assert analysis.title == "Websocket connections drop after a minute in production"
    assert analysis.title not in analysis.context.markdown
