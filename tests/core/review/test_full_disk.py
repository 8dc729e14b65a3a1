import errno
import os

from core.review.changes import FileChange
from core.review.publisher import publish_decided


def test_an_approval_waits_for_room_in_the_workspace_and_leaves_no_file_meanwhile(
    api, make_proposal, project, workspace, monkeypatch
):
    def fsync(descriptor):
        if os.fstat(descriptor).st_size > 100:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    proposal = make_proposal(FileChange("a.md", None, b"a"), FileChange("b.md", None, b"b" * 200))
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", fsync)
        answer = api("reviewer").post(f"/api/v1/projects/shop/proposals/{proposal.pk}/approve/")

    assert (answer.status_code, list(workspace.iterdir())) == (202, [])
    assert "No space left on device" in answer.json()["error"]

    publish_decided(project)

    proposal.refresh_from_db()
    assert (proposal.status, proposal.error) == ("published", "")
    assert sorted(path.name for path in workspace.iterdir()) == ["a.md", "b.md"]
