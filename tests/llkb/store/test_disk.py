import pytest

from llkb.errors import LLKBError
from llkb.store.disk import parse_yaml, read_json


def doubling(link):
    return "a0: &a0 {x: 1}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {link.format(f'*a{n}, *a{n}')}\n" for n in range(25)
    )


@pytest.mark.parametrize("text", [doubling("[{}]"), doubling("{{<<: [{}]}}"), "a: &a [*a]"])
def test_aliases_that_multiply_without_end_are_refused(text):
    with pytest.raises(LLKBError, match="aliases"):
        parse_yaml(text, "config.yml")


def test_an_ordinary_alias_is_followed():
    assert parse_yaml("a: &a [1]\nb: *a", "config.yml") == {"a": [1], "b": [1]}


def test_json_that_loads_but_is_too_deep_to_work_on_is_refused(tmp_path):
    (file := tmp_path / "lessons.json").write_text('{"a":' * 500 + "1" + "}" * 500)

    with pytest.raises(LLKBError, match="nested too deeply"):
        read_json(file)
