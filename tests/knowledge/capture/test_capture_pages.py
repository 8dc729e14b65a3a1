import pytest
from pytest_django.asserts import assertContains, assertNotContains

from core.review.models import Proposal
from knowledge.capture.forms import EditForm
from knowledge.capture.lesson import Lesson
from tests.stories import DRAFT, STORY


@pytest.fixture
def proposal(team):
    return Proposal.objects.get(pk=team.propose(text=STORY)["id"])


def edited(proposal, **fields):
    form = EditForm(None, lesson=Lesson.of(proposal), revision=proposal.revision)
    return {name: form[name].value() for name in form.fields} | fields


def test_pasting_leads_to_the_jobs_progress(signed_in):
    response = signed_in("contributor").post("/p/shop/capture/", {"text": STORY}, follow=True)

    assertContains(response, "Context Analyzer")
    assertContains(response, "hx-trigger")


def test_a_refused_paste_keeps_its_text_and_names_the_cause(signed_in):
    response = signed_in("contributor").post("/p/shop/capture/", {"text": "[1, 2, 3]"})

    assertContains(response, "not a conversation", status_code=400)
    assertContains(response, "[1, 2, 3]", status_code=400)


def test_the_confirmation_resolves_paths_and_names_the_section(team, signed_in, workspace):
    response = signed_in("reviewer").get(team.propose(draft=DRAFT | {"routing": "BOTH"})["url"])

    for text in ["AI routing suggestion: BOTH", "confidence: medium", "Write BOTH", "Cancel"]:
        assertContains(response, text)
    assertContains(response, f"{workspace}/<strong>docs/solutions/logic-errors/csv-bom.md")
    assertContains(response, f"new section: “{DRAFT['title']} (from session ")


def test_a_teammate_sees_the_draft_but_not_the_conversation(proposal, signed_in):
    excerpt = f"/p/shop/captures/{proposal.job_id}/"

    assertContains(signed_in("reviewer").get(proposal.get_absolute_url()), "Turn 1")
    assertNotContains(signed_in("contributor").get(proposal.get_absolute_url()), "Turn 1")
    assertContains(signed_in("reviewer").get(excerpt), "That worked, thanks.")
    assert signed_in("contributor").get(excerpt).status_code == 403


def test_each_routing_previews_its_own_files(proposal, signed_in):
    url = f"{proposal.get_absolute_url()}routing/"

    response = signed_in("reviewer").get(url, {"category": "workflow", "slug": "bom"})

    files = [[file.path for file in option.changes] for option in response.context["options"]]
    doc = "docs/solutions/workflow/bom.md"
    assert files == [["MEMORY.md"], [doc], [doc, "MEMORY.md"]]


def test_an_edit_is_what_gets_published(proposal, signed_in, workspace):
    client, url = signed_in("reviewer"), proposal.get_absolute_url()

    client.post(
        f"{url}edit/", edited(proposal, fix="First.\r\n\r\nSecond.", tags="CSV, byte order")
    )
    client.post(f"{url}approve/", {"revision": 2, "routing": "DOC_ONLY"})

    [doc] = [file.read_bytes() for file in workspace.rglob("*.md")]
    assert b"## Fix\n\nFirst.\n\nSecond.\n\n## Prevention" in doc
    assert b"tags:\n  - csv\n  - byte-order\n" in doc


def test_an_edit_made_meanwhile_is_neither_approved_nor_overwritten(proposal, signed_in, workspace):
    client, url = signed_in("reviewer"), proposal.get_absolute_url()
    client.post(f"{url}edit/", edited(proposal, fix="Theirs."))

    approval = client.post(f"{url}approve/", {"revision": 1}, follow=True)
    late_edit = client.post(f"{url}edit/", edited(proposal, fix="Mine."))

    assertContains(approval, "changed while you were reading")
    assertContains(late_edit, "Mine.</textarea>")
    assert Lesson.of(Proposal.objects.get()).draft.fix.markdown == "Theirs."
    assert not list(workspace.iterdir())


def test_the_live_preview_renders_without_saving(proposal, signed_in):
    fields = edited(proposal, memory="", fix="**Bold**", problem="**Bold**")

    response = signed_in("reviewer").post(f"{proposal.get_absolute_url()}preview/", fields)

    assertContains(response, "<strong>Bold</strong>")
    assert Proposal.objects.get().revision == 1
