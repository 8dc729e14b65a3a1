import pytest

from core.search.indexing import sync_index
from core.search.query import search


@pytest.fixture
def write(workspace):
    """write("a", "text") makes docs/solutions/a.md."""

    def write_doc(name, text):
        file = workspace / "docs/solutions" / f"{name}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    return write_doc


@pytest.fixture
def library(project, write):
    """library(a="text") writes and indexes docs."""

    def add(**docs):
        for name, text in docs.items():
            write(name, text)
        sync_index(project)

    return add


@pytest.fixture
def found(project):
    """The names of the docs that a query finds, best first."""

    def names(query, **options):
        hits = search(project, query, **options)
        return [hit.path.removeprefix("docs/solutions/").removesuffix(".md") for hit in hits]

    return names
