import json

from tests.fixtures.worker import wait_until


def test_it_finds_a_published_doc(hardwon, connected, draft):
    connected.approve(connected.propose_draft(draft))

    arguments = ["search", "byte", "order", "--kind", "doc", "--limit", "1"]
    (hit,) = wait_until(lambda: json.loads(hardwon(*arguments, "--json").stdout)["results"])

    title, place, *_ = hardwon(*arguments).stdout.splitlines()
    assert (title, place.split()) == (draft["title"], [hit["path"], hit["url"]])


def test_no_match_is_a_success_with_nothing_on_stdout(hardwon, connected):
    result = hardwon("search", "kubernetes")

    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "Nothing matches.\n")
