import pytest

from core.jobs.models import Job
from core.projects.models import Access, Project
from hardwon.onboarding.examples import example_transcripts, try_examples
from tests.core.accounts.racing import at_once


@pytest.fixture(autouse=True)
def data_dir(settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    return settings.DATA_DIR


def test_the_examples_go_through_the_pipeline_into_the_inbox(worker, admin_client, data_dir):
    answer = admin_client.post("/examples/")
    worker.finish()

    statuses = list(Job.objects.values_list("status", flat=True))
    assert answer.url == "/p/examples/"
    assert Project.objects.get().folder == str(data_dir / "scratch")
    assert len(statuses) == len(example_transcripts())
    assert "proposed" in statuses
    assert set(statuses) <= {"proposed", "skipped"}


def test_a_double_click_captures_each_example_once(worker, admin_user):
    first, second = at_once(lambda user: try_examples(administrator=user), [admin_user] * 2)

    assert first == second
    assert Job.objects.count() == len(example_transcripts())


def test_trying_again_keeps_what_was_published(admin_client, data_dir):
    admin_client.post("/examples/")
    (data_dir / "scratch" / "MEMORY.md").write_text("# Memory\n\n## Learned\n")

    admin_client.post("/examples/")

    assert "Learned" in (data_dir / "scratch" / "MEMORY.md").read_text()


def test_a_teams_own_project_called_examples_is_left_alone(admin_client, workspace):
    theirs = Project.objects.create(slug="examples", name="Ours", folder=str(workspace))

    assert admin_client.post("/examples/").url == "/p/examples-2/"
    assert not Job.objects.filter(project=theirs).exists()


@pytest.mark.parametrize("level", Access.values)
def test_no_level_allows_trying_the_examples(signed_in, level):
    assert signed_in(level).post("/examples/").status_code == 403
