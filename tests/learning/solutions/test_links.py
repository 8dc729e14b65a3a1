from datetime import timedelta

import pytest
from django.utils import timezone

from core.search.indexing import sync_index
from learning.learnings.merging import merge_learnings
from learning.solutions.evidence import evidence_text, gaps, recurrences_of
from learning.solutions.links import docs_of

API = "/api/v1/projects/shop/"
PATH = "docs/solutions/redis.md"
ERROR = "ModuleNotFoundError: No module named 'redis'"


@pytest.fixture
def publish(project, workspace):
    def publish(text=f"# Install redis\n\n```\n{ERROR}\n```\n"):
        (workspace / PATH).parent.mkdir(parents=True, exist_ok=True)
        (workspace / PATH).write_text(text)
        sync_index(project)

    return publish


def test_a_first_occurrence_is_answered_with_its_own_doc_only(publish, api):
    publish()
    output = f'Traceback (most recent call last):\n  File "/a/b.py", line 1, in <module>\n{ERROR}'
    sent = [{"message": output}, {"message": ERROR.replace("redis", "yaml")}]

    ours, other = api("contributor").post(f"{API}errors/", sent, format="json").json()

    assert [doc["url"] for doc in ours["learning"]["docs"]] == [
        f"http://testserver/p/shop/library/{PATH}"
    ]
    assert other["learning"]["docs"] == []


def test_a_doc_made_from_the_evidence_closes_a_gap(project, publish, record):
    learning = [record(source="hook") for _ in range(3)][-1].learning
    assert gaps(project) == [learning]

    publish(evidence_text(learning))

    assert gaps(project) == []


def test_recurrences_go_by_when_the_error_happened(project, publish, record):
    publish()
    record(timestamp=timezone.now() - timedelta(days=2))
    record()

    found = recurrences_of(project, [PATH])[PATH]

    assert (found.before, found.after, found.recurred) == (1, 1, True)


def test_a_removed_link_outlasts_an_edit_and_a_merge(project, publish, record, api, actor):
    learning, survivor = record().learning, record("KeyError: 'sku'").learning
    publish()
    removal = {"path": PATH, "solves": False}
    api("reviewer").post(f"{API}learnings/{learning.pk}/docs/", removal, format="json")

    merge_learnings(learning, into=survivor, actor=actor("reviewer"))
    publish(f"# Edited\n\n`{ERROR}`\n")

    assert docs_of(project, [survivor.pk]) == {}


def test_a_deleted_doc_is_not_offered(project, workspace, publish, record):
    publish()
    learning = record().learning

    (workspace / PATH).unlink()
    sync_index(project)

    assert docs_of(project, [learning.pk]) == {}


def test_a_reviewer_links_a_doc_on_the_page(publish, record, signed_in):
    publish()
    client, url = signed_in("reviewer"), record("KeyError: 'sku'").learning.get_absolute_url()
    assert "Install redis" in client.get(f"{url}docs/?q=redis").text

    assert "Confirmed by" in client.post(f"{url}docs/", {"path": PATH}, follow=True).text
