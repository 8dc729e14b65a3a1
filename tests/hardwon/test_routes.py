"""Walks every route with no credentials, with another project's, and with too low a level."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from core.projects.models import Project
from core.projects.tokens import issue_token

API, PAGES = "/api/v1/projects/shop/", "/p/shop/"
# A route outside a project has to be named here, so that none is added without a thought.
OPEN = {"/healthz", "/api/v1/schema/", "/api/v1/docs/", "/login/", "/setup/x/"}
WITH_OWN_KEY = {"/metrics": 404, "/mcp": 401, "/api/1/envelope/": 403, "/api/1/store/": 403}
FOR_ANY_USER = {"/", "/logout/", "/password/"}
FOR_ADMINISTRATORS = {
    *("/status/", "/status/jobs/1/retry/", "/status/test-model/"),
    *("/users/", "/users/new/", "/users/1/", "/users/1/standing/"),
    *("/projects/new/", "/demo/"),
}
# These change nothing but a record of their use.
VIEWERS_MAY_POST = {f"{API}advice/", f"{API}recall/"}
EXAMPLES = {"slug:slug": "shop", "int": "1"}


def routes(patterns=None, prefix="/"):
    for each in patterns or get_resolver().url_patterns:
        pattern = str(each.pattern).removeprefix("^").removesuffix("/?$")
        path = prefix + re.sub(r"<((\w+)[^>]*)>", example, pattern)
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, path)
        else:
            yield path


def example(placeholder):
    return EXAMPLES.get(placeholder[1]) or EXAMPLES.get(placeholder[2], "x")


def under(prefix):
    return [path for path in routes() if path.startswith(prefix)]


def unexpected(client, paths, expected, methods=("GET", "POST", "PATCH", "DELETE")):
    answers = {(m, path): client.generic(m, path).status_code for path in paths for m in methods}
    assert answers
    return {request: status for request, status in answers.items() if status not in expected}


def bearer(project, access):
    token = issue_token(project=project, name="walker", access=access)
    return Client(headers={"Authorization": f"Bearer {token}"})


@pytest.fixture
def other_project(project, tmp_path):
    return Project.objects.create(slug="other", name="Other", folder=str(tmp_path))


def test_every_route_outside_a_project_is_known():
    outside = {path for path in routes() if not path.startswith((API, PAGES))}

    assert outside == OPEN | WITH_OWN_KEY.keys() | FOR_ANY_USER | FOR_ADMINISTRATORS


def test_no_credentials_open_nothing(client, project):
    assert unexpected(client, under(API), {401}) == {}
    for path in [*under(PAGES), *FOR_ANY_USER, *FOR_ADMINISTRATORS]:
        assert client.post(path).url.startswith("/login/"), path
    for path, status in WITH_OWN_KEY.items():
        assert client.post(path, b"{}\n", "application/json").status_code == status, path


def test_another_projects_admin_finds_nothing(other_project, django_user_model, client):
    outsider = django_user_model.objects.create(username="outsider")
    other_project.members.create(user=outsider, access="admin")
    client.force_login(outsider)

    assert unexpected(bearer(other_project, "admin"), under(API), {404}) == {}
    assert unexpected(client, under(PAGES), {404, 405}) == {}
    assert unexpected(client, FOR_ADMINISTRATORS, {403, 405}) == {}


def test_a_viewer_changes_nothing(project, signed_in):
    writes = ("POST", "PATCH", "DELETE")
    paths = set(under(API)) - VIEWERS_MAY_POST

    assert unexpected(bearer(project, "viewer"), paths, {403, 405}, writes) == {}
    # A page that only reads may answer a POST as it would a GET.
    viewer = signed_in("viewer")
    for (_, path), status in unexpected(viewer, under(PAGES), {403, 405}, ["POST"]).items():
        assert viewer.get(path).status_code == status, path
