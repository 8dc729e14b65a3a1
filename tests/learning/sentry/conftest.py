import pytest

from learning.sentry.keys import dsn_of


@pytest.fixture
def dsn(project):
    return dsn_of(project, server_url="http://testserver")
