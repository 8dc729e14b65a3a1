import pytest

from core.search.indexing import sync_index

URL = "/p/shop/library/"
FILES = {
    "docs/solutions/workflow/lock.md": "---\ndate: 2026-02-01\ntags: [git]\n---\n# Stale lock\n",
    "docs/solutions/design/api.md": "\ufeff---\r\ndate: 2026-03-01\r\ntitle: API\r\n---\r\nA lock.",
    "docs/solutions/loose #1.md": '---\ntitle: "<b>Loose" notes\n---\n<script>x()</script>',
    "MEMORY.md": "# Memory\n\n## Ports\nUse 8001.\n\n## Ports\nOr 8002.",
    "README.md": "# Private",
}


@pytest.fixture
def viewer(project, workspace, signed_in):
    for path, text in FILES.items():
        (workspace / path).parent.mkdir(parents=True, exist_ok=True)
        (workspace / path).write_bytes(text.encode())
    sync_index(project)
    return signed_in("viewer")


def titles(response):
    return [hit.title for hit in response.context["hits"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ["API", "Stale lock", '"<b>Loose" notes', "Ports", "Ports"]),
        ("category=design", ["API"]),
        ("category=Uncategorised", ['"<b>Loose" notes']),
        ("category=Memory&page=x", ["Ports", "Ports"]),
        ("tag=git", ["Stale lock"]),
        ("q=lock", ["Stale lock", "API"]),
        ("q=lock&category=design", ["API"]),
        ("q=%00&tag=%00", []),
    ],
)
def test_the_list_follows_the_filters_in_the_url(viewer, query, expected):
    assert titles(viewer.get(f"{URL}?{query}")) == expected


def test_typing_gets_only_the_results_and_a_tidy_url(viewer):
    headers = {"HX-Request": "true", "HX-Target": "results"}

    response = viewer.get(f"{URL}?q=sta&category=&tag=", headers=headers)

    assert "<mark>Stale</mark> lock" in response.text
    assert "<html" not in response.text
    assert response["HX-Replace-Url"] == f"{URL}?q=sta"


def test_every_entry_links_to_a_page_that_has_its_anchor(viewer):
    hits = viewer.get(URL).context["hits"]

    assert len({hit.url for hit in hits}) == 5
    for hit in hits:
        url, _, anchor = hit.url.partition("#")
        assert f'id="{anchor or "path"}"' in viewer.get(url).text


def test_a_docs_markup_stays_text(viewer):
    pages = viewer.get(URL).text + viewer.get(f"{URL}docs/solutions/loose%20%231.md").text

    assert "<b>Loose" not in pages
    assert "<script>x()" not in pages
    assert "not valid YAML" in pages


@pytest.mark.parametrize(
    "path", ["README.md", "docs/solutions/../../README.md", "docs/solutions/gone.md", "a%00.md"]
)
def test_no_other_file_of_the_workspace_is_served(viewer, path):
    assert viewer.get(URL + path).status_code == 404


def test_an_outsider_sees_nothing(viewer, client, django_user_model):
    client.force_login(django_user_model.objects.create(username="outsider"))

    for path in ("", "tags/", "MEMORY.md"):
        assert client.get(URL + path).status_code == 404


def test_the_tags_page_links_each_tag(viewer):
    assert f'href="{URL}?tag=git"' in viewer.get(f"{URL}tags/").text


def test_an_unreachable_workspace_is_named_beside_what_it_held(viewer, workspace):
    workspace.rename(workspace.with_name("unmounted"))

    response = viewer.get(URL)

    assert "is not a folder on the server" in response.text
    assert len(titles(response)) == 5


def test_an_empty_library_says_how_to_fill_it(signed_in):
    assert "hardwon compound" in signed_in("viewer").get(URL).text


def test_a_library_that_is_not_indexed_yet_does_not_claim_to_be_empty(workspace, signed_in):
    (workspace / "MEMORY.md").write_text("## Ports")

    assert "Reading the workspace" in signed_in("viewer").get(URL).text


def test_a_link_does_not_show_a_file_that_is_no_doc(signed_in, workspace):
    (workspace / ".env").write_text("PRIVATE=1")
    (workspace / "MEMORY.md").symlink_to(".env")

    response = signed_in("viewer").get("/p/shop/library/MEMORY.md")

    assert (response.status_code, b"PRIVATE" in response.content) == (409, False)
