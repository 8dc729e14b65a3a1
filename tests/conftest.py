import hypothesis

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60
)
hypothesis.settings.load_profile("seeded")

pytest_plugins = [
    "tests.fixtures.cli",
    "tests.fixtures.projects",
    "tests.fixtures.worker",
    "tests.fixtures.server",  # After the worker, which it imports.
    "tests.model_server",
]
