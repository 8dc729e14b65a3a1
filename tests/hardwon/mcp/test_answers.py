from hardwon.mcp.answers import PAGE_LENGTH, document


def test_a_long_file_is_read_in_pages():
    file = {"path": "a.md", "content": "a" * PAGE_LENGTH + "tail"}

    assert document(file).endswith(f"offset {PAGE_LENGTH}.]")
    assert document(file, PAGE_LENGTH) == "Source: a.md\n\ntail"


def test_a_stale_doc_says_why():
    assert "db.py was deleted" in document(
        {"path": "a", "content": "", "stale": "db.py was deleted"}
    )
