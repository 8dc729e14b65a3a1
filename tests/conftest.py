import hypothesis
import pytest

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60
)
hypothesis.settings.load_profile("seeded")

pytest_plugins = [
    "tests.fixtures.cli",
    "tests.fixtures.learning",
    "tests.fixtures.node",
    "tests.fixtures.projects",
    "tests.fixtures.worker",
    "tests.fixtures.server",  # After the worker, which it imports.
    "tests.model_server",
]

DATABASE_FIXTURES = {"db", "transactional_db", "server", "start_server"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if DATABASE_FIXTURES & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")
