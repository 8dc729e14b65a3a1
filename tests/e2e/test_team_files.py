import tomllib

import pytest

from bench.faults.compose import FILE, read_services

ROOT = FILE.parent
SECRETS = {"POSTGRES_PASSWORD": "one", "HARDWON_SECRET_KEY": "two"}


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_for_a_secret(missing):
    with pytest.raises(LookupError, match=f"Set {missing}"):
        read_services(SECRETS | {missing: ""})


def test_every_service_that_keeps_running_has_a_health_check():
    services = read_services(SECRETS)

    assert [name for name in services if not services[name].health_check] == ["migrate"]


def test_the_image_is_given_all_that_the_wheel_is_built_from():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    wheel = build["targets"]["wheel"]
    needed = {f"!{folder}" for folder in [*wheel["packages"], *wheel["force-include"]]}

    assert needed <= set((ROOT / ".dockerignore").read_text().splitlines())
