import socket

import pytest

from hardwon.server.addresses import allowed_hosts, bindable_address, local_url
from tests.fixtures.server import free_port


@pytest.mark.parametrize(
    ("host", "environ", "expected"),
    [
        ("wiki.example", {}, "wiki.example"),
        ("2001:db8::1", {}, "[2001:db8::1]"),
        ("192.0.2.7", {"HARDWON_HOSTS": "wiki.example"}, "wiki.example,192.0.2.7"),
        ("0.0.0.0", {}, "*"),
        ("0.0.0.0", {"HARDWON_HOSTS": "wiki.example"}, "wiki.example"),
        ("::", {"HARDWON_PUBLIC_URL": "https://wiki.example"}, ""),
    ],
)
def test_the_server_answers_to_the_host_it_listens_on(host, environ, expected):
    assert allowed_hosts(host, environ) == expected


@pytest.mark.parametrize(
    ("host", "url"), [("0.0.0.0", "http://localhost:80"), ("::1", "http://[::1]:80")]
)
def test_the_printed_address_is_one_that_a_browser_opens(host, url):
    assert local_url(host, 80) == url


def test_a_host_name_is_resolved():
    assert bindable_address("localhost", free_port()) == "127.0.0.1"


def test_a_port_is_busy_even_if_its_owner_would_share_it():
    with (
        socket.create_server(("127.0.0.1", 0), reuse_port=True) as owner,
        pytest.raises(OSError, match="in use"),
    ):
        bindable_address(*owner.getsockname())
