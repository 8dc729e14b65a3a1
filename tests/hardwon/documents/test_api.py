import pytest

DOCS = "/api/v1/projects/shop/docs/"


def write(workspace, path, text="# Title\n"):
    (workspace / path).parent.mkdir(parents=True, exist_ok=True)
    (workspace / path).write_bytes(text.encode())


@pytest.mark.parametrize(
    "path", ["docs/solutions/build-errors/a.md", "MEMORY.md", ".planning/knowledge/auth.md"]
)
def test_a_viewer_reads_a_published_file(api, workspace, path):
    write(workspace, path, "\ufeff# Title\r\n")

    document = api("viewer").get(DOCS, {"path": path}).json()

    assert (document["content"], document["stale"]) == ("# Title\n", "")
    assert document["url"].startswith("http://testserver/p/shop/")


def test_the_rest_of_the_workspace_is_not_found(api, workspace):
    private = ["notes.md", ".planning/STATE.md", "docs/solutions/keys.txt"]
    for path in private:
        write(workspace, path)
    client = api("viewer")

    for path in [*private, "docs/solutions/../../notes.md", "docs/solutions/gone.md"]:
        assert client.get(DOCS, {"path": path}).status_code == 404, path
