import json

import pytest

from core import nesting
from core.limits import MAX_NESTING


@pytest.fixture
def ten_values(monkeypatch):
    monkeypatch.setattr(nesting, "MAX_JSON_VALUES", 10)


@pytest.mark.parametrize(("count", "too_many"), [(9, False), (10, True)])
def test_a_list_and_its_items_count_as_values(ten_values, count, too_many):
    assert nesting.has_too_many_values(json.dumps(["a,b"] * count).encode()) is too_many


def test_marks_inside_strings_are_not_values(ten_values):
    assert not nesting.has_too_many_values(json.dumps({"text": '\\"[{,' * 100}).encode())


@pytest.mark.parametrize(("levels", "too_deep"), [(MAX_NESTING, False), (MAX_NESTING + 1, True)])
def test_nesting_is_measured_in_levels(levels, too_deep):
    assert nesting.is_too_deep(json.loads("[" * levels + "1" + "]" * levels)) is too_deep
