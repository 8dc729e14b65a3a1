import errno
import os


def test_an_approval_that_finds_the_workspace_full_is_refused_and_can_be_repeated(
    api, make_proposal, monkeypatch
):
    def fsync(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    reviewer = api("reviewer")
    approval = f"/api/v1/projects/shop/proposals/{make_proposal().pk}/approve/"
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", fsync)
        assert reviewer.post(approval).status_code == 507

    assert reviewer.post(approval).json()["status"] == "published"
