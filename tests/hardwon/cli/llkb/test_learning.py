import json

import pytest
from click.testing import CliRunner

from hardwon.cli.llkb import llkb
from tests.fixtures.llkb import lesson, write_store

ONE = ["--type", "lesson", "--journey", "JRN-0001", "--id", "L001"]


@pytest.fixture
def learn(tmp_path):
    write_store(tmp_path, [lesson()])
    return lambda *flags: CliRunner().invoke(llkb, ["learn", "--llkb-root", str(tmp_path), *flags])


def test_it_prints_the_new_metrics(learn):
    assert "L001: occurrences 11, success rate 0.91" in learn(*ONE, "--failure").stdout


@pytest.mark.parametrize(
    "context", [{"strategy": "testid", "value": "pay-now"}, {"selectorUsed": {"value": "pay-now"}}]
)
def test_a_patterns_context_may_be_its_selector_as_json(learn, context):
    result = learn(
        "--type", "pattern", "--journey", "J", "--context", json.dumps(context), "--json"
    )

    assert json.loads(result.stdout)["id"] == "L001"


@pytest.mark.parametrize(
    "flags",
    [
        ONE[:2],
        [*ONE, "--success", "--failure"],
        [*ONE, "--report", __file__],
        ["--type", "pattern", "--journey", "J", "--context", "{oops"],
    ],
)
def test_wrong_usage_exits_with_two(learn, flags):
    assert learn(*flags).exit_code == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("config.yml", "enabled: false # paused", "disabled"),
        ("lessons.json", '{\n"lessons": [,', "lessons.json, line 2"),
    ],
)
def test_a_disabled_or_corrupt_store_stops_it_and_is_kept(learn, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)

    result = learn(*ONE)

    assert (result.exit_code, (tmp_path / name).read_text()) == (1, text)
    assert message in result.stderr


def test_a_report_counts_once(learn, tmp_path):
    spec = {"title": "JRN-0001: Pay", "tests": [{"results": [{"status": "passed"}]}]}
    report = tmp_path / "report.json"
    report.write_text(json.dumps({"suites": [{"specs": [spec]}]}))

    assert "occurrences 11" in learn("--report", str(report)).stdout
    assert "counted: 0. Counted before: 1" in learn("--report", str(report)).stdout
