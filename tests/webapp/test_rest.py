"""The REST API, with its jobs done in this process."""

import json
import re

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from annotations.people.accounts import add_account
from annotations.people.members import set_role
from annotations.people.tokens import create_token, token_owner
from annotations.runs import resolve_requests
from tests.documented import doc_section
from tests.projects import finish_jobs, new_project, open_workspace
from webapp import server
from webapp.api.app import LARGEST_IMPORT_BYTES, LARGEST_REQUEST_BYTES, api

ONE_TEXT = {"documents": [{"text": "I got a lamp. It hums."}]}


@pytest.fixture
def admin(tmp_path, monkeypatch):
    member = new_project(open_workspace(tmp_path))
    monkeypatch.setattr(server, "workspace", lambda: member.workspace)
    return member


def client_of(person):
    mounted = FastAPI()
    mounted.mount("/api", api)
    headers = {"Authorization": f"Bearer {create_token(person, 'test')}"} if person else {}
    return TestClient(mounted, "http://127.0.0.1/api/v1", headers=headers)


@pytest.fixture
def client(admin):
    return client_of(admin.person)


def routes(client):
    paths = client.get("/openapi.json").json()["paths"]
    return [(method.upper(), path.removeprefix("/v1")) for path, methods in paths.items() for method in methods]


def test_every_route_is_documented_and_needs_a_token_even_at_the_machine(admin):
    client = client_of(None)
    assert set(routes(client)) == set(re.findall(r"`(GET|POST) (\S+)`", doc_section("api.md", "REST")))
    assert client.get("/openapi.json").json()["servers"] == [{"url": "/api"}]
    for method, path in routes(client):
        for headers in ({}, {"Authorization": "Bearer cdk_wrong"}):
            response = client.request(method, path.format(project_id=1, job_id=1), json={}, headers=headers)
            assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


def test_each_route_checks_the_owners_role(admin):
    for name in ("admin", "bo"):
        add_account(admin.person, name, "a long enough one", admin=False)
    client = client_of(token_owner(admin.workspace, "bo"))
    job = resolve_requests.start_resolving(admin, ONE_TEXT["documents"], None)

    def statuses():
        return {
            path.split("/")[-1]: client.request(
                method, path.format(project_id=1, job_id=job), json=ONE_TEXT
            ).status_code
            for method, path in routes(client)
            if "project_id" in path
        }

    assert set(statuses().values()) == {404}
    set_role(admin, "bo", "annotator")
    assert set(statuses().values()) == {403}
    set_role(admin, "bo", "adjudicator")
    assert {name: status for name, status in statuses().items() if status >= 400} == {"imports": 403}
    assert client.post("/projects", json={"name": "Mine"}).status_code == 403


def test_a_file_goes_in_and_comes_out(admin, client):
    record = {
        "id": "r1",
        "text": "🔋 A lamp.\r\nIt hums.",
        "chains": [{"kind": "object", "mentions": [[2, 8], [11, 13]]}],
    }
    job = client.post("/projects/1/imports", content=json.dumps(record)).json()
    assert job["state"] == "queued"
    finish_jobs(admin, "import")
    assert [(found["id"], found["state"]) for found in client.get("/projects/1/jobs").json()] == [(job["id"], "done")]
    assert record.items() <= client.get("/projects/1/export").json().items()
    table = client.get("/projects/1/export", params={"format": "pairs"})
    assert any("Chains" in line for line in json.loads(table.headers["corefdesk-left-out"]))


def test_a_prediction_scores_the_given_pairs_and_is_forgotten_in_time(admin, client, monkeypatch):
    given = {"id": 7, "text": "I got a lamp. It hums.", "pairs": [{"mention": [0, 1], "anaphor": [14, 16], "label": 1}]}
    job = client.post("/projects/1/predictions", json={"documents": [given, {"text": ""}]}).json()
    address = f"/projects/1/jobs/{job['id']}"
    assert client.get(address, params={"wait": 0.1}).json()["result"] is None
    finish_jobs(admin, resolve_requests.KIND)
    first, empty = client.get(address).json()["result"]["documents"]
    assert (first["id"], [(pair["mention"], pair["label"]) for pair in first["pairs"]]) == ("7", [([0, 1], 0)])
    assert (empty["chains"], empty["pairs"]) == ([], [])
    other = new_project(admin.workspace, name="Other")
    assert client.get(f"/projects/{other.project_id}/jobs/{job['id']}").status_code == 404

    monkeypatch.setattr(resolve_requests, "_KEPT_SECONDS", 0)
    later = client.post("/projects/1/predictions", json=ONE_TEXT).json()
    assert client.get(address).status_code == 404
    assert client.post(f"/projects/1/jobs/{later['id']}/cancel").json()["state"] == "cancelled"


def test_a_wrong_request_is_refused_with_the_reason(client):
    outside = {"text": "Hi", "pairs": [{"mention": [0, 1], "anaphor": [5, 9]}]}
    cases = [
        ("predictions", {"json": ONE_TEXT | {"run": 5}}, 400, "no run 5"),
        ("predictions", {"json": ONE_TEXT | {"model": 5}}, 422, "model"),
        ("predictions", {"json": {"documents": [outside]}}, 400, "Item 0"),
        ("predictions", {"json": {"documents": [{"text": "a"}] * 1001}}, 400, "at most 1,000"),
        ("predictions", {"json": {"documents": [{"not": "validated"}] * 1001}}, 400, "at most 1,000"),
        ("predictions", {"json": ONE_TEXT | {"run": "runs/kettles"}}, 400, "one of: builtin"),
        ("predictions", {"json": {"documents": [{"text": "a" * 1_000_001}]}}, 400, "1,000,000 characters"),
        ("predictions", {"headers": {"Content-Length": str(LARGEST_REQUEST_BYTES + 1)}}, 413, "16 MB"),
        ("imports", {"headers": {"Content-Length": str(LARGEST_IMPORT_BYTES + 1)}}, 413, "1,024 MB"),
        ("imports", {"content": iter([b"text"])}, 411, "Content-Length"),
        ("imports", {"files": {"file": b"text"}}, 415, "--data-binary"),
        ("imports?domian=lamp", {"content": b"text"}, 422, "domian"),
    ]
    for route, request, status, reason in cases:
        response = client.post(f"/projects/1/{route}", **request)
        assert (response.status_code, reason in response.json()["error"]) == (status, True), response.text
    assert "Choose from" in client.get("/projects/1/export?format=docx").json()["error"]
