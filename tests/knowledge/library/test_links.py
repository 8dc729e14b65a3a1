import pytest

from core.search.indexing import sync_index
from knowledge.library.links import page_link


@pytest.mark.parametrize(
    ("href", "path"),
    [
        ("b.md", "docs/solutions/ci/b.md"),
        ("../db/slow%20query.md", "docs/solutions/db/slow%20query.md"),
        ("../../../MEMORY.md", "MEMORY.md"),
        ("/docs/solutions/root.md", "docs/solutions/root.md"),
        ("docs/solutions/root.md", "docs/solutions/root.md"),
        ("../../../README.md", None),
        ("script.py", None),
    ],
)
def test_a_link_leads_to_a_page_only_within_the_library(project, workspace, href, path):
    (workspace / "docs/solutions").mkdir(parents=True)
    (workspace / "docs/solutions/root.md").write_text("# Root")
    sync_index(project)

    url = page_link(project, "docs/solutions/ci/a.md")(href)

    assert url == (path and f"/p/shop/library/{path}")
