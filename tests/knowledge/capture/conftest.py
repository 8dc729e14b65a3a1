import pytest

from tests.model_answers import GOOD_ANSWERS

ROOT = "/api/v1/projects/shop/"


class Team:
    """A reviewer's REST client, with the worker's waiting built in."""

    def __init__(self, client, worker):
        self.client, self.worker = client, worker

    def get(self, path):
        return self.client.get(ROOT + path).json()

    def capture(self, **body):
        response = self.client.post(f"{ROOT}captures/", body)
        assert response.status_code == 202, response.json()
        self.worker.finish()
        return self.get(f"jobs/{response.json()['id']}/")

    def propose(self, **body):
        job = self.capture(**body)
        assert job["status"] == "proposed", job
        return self.get(f"proposals/{job['proposal']}/")

    def decide(self, proposal, verb="approve", **body):
        response = self.client.post(f"{ROOT}proposals/{proposal['id']}/{verb}/", body)
        self.worker.finish()
        return response


@pytest.fixture
def team(worker, api):
    return Team(api("reviewer"), worker)


@pytest.fixture
def model(model_server, settings):
    settings.LANGUAGE_MODEL = "openai:test"
    model_server.answer(*GOOD_ANSWERS)
    return model_server
