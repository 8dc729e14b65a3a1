from io import StringIO

import pytest
from django.core.management import call_command

from learning.sentry.keys import dsn_of


@pytest.mark.parametrize(("access", "is_shown"), [("viewer", False), ("contributor", True)])
def test_the_dsn_is_shown_to_contributors(signed_in, dsn, access, is_shown):
    assert (dsn in signed_in(access).get("/p/shop/connect/").text) == is_shown


@pytest.mark.parametrize(("access", "is_changed"), [("reviewer", False), ("admin", True)])
def test_only_an_admin_replaces_the_key(signed_in, project, dsn, access, is_changed):
    signed_in(access).post("/p/shop/connect/rotate/")

    assert (dsn_of(project, server_url="http://testserver") != dsn) == is_changed


def test_the_command_prefers_the_public_address_to_where_the_server_ran(
    project, dsn, settings, tmp_path
):
    settings.PUBLIC_URL, settings.ADDRESS_FILE = "https://example.com/hw", tmp_path / "address"
    settings.ADDRESS_FILE.write_text("http://127.0.0.1:9000")

    call_command("dsn", "shop", stdout=(output := StringIO()))

    expected = dsn.replace("http:", "https:").replace("testserver", "example.com/hw")
    assert output.getvalue() == f"{expected}\n"
