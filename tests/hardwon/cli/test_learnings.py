import json


def test_it_lists_filters_and_says_when_there_are_more(hardwon, connected):
    hardwon("error", "ModuleNotFoundError: No module named 'redis'", "--role", "Developer")
    hardwon("error", "KeyError: 'sku'", "--role", "QA")

    (found,) = json.loads(hardwon("learnings", "--query", "redis", "--json").stdout)["results"]
    newest = hardwon("learnings", "--limit", "1")

    assert found["role"] == "Developer"
    assert "QA · 1 error, 0 repeats" in newest.stdout
    assert found["name"] not in newest.stdout
    assert "There are more" in newest.stderr


def test_no_match_is_a_success_with_nothing_on_stdout(hardwon, connected):
    result = hardwon("learnings", "--role", "PM")

    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "Nothing matches.\n")
