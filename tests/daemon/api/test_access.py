import re

import pytest
from fastapi import HTTPException
from starlette.requests import HTTPConnection

from daemon.api.access import MAX_FAILURES, WINDOW, Doorkeeper
from daemon.api.guard import MAX_BODY_BYTES, MAX_JSON_VALUES
from tests.rigs.daemon import TOKEN


@pytest.fixture
def stranger(api):
    del api.headers["Authorization"]
    return api


def test_every_route_but_the_public_ones_needs_the_token(api):
    paths = api.get("/openapi.json").json()["paths"] | {"/docs": ["get"], "/openapi.json": ["get"], "/else": ["get"]}
    del api.headers["Authorization"]
    answers = {
        (method, path): api.request(method, re.sub(r"\{\w+\}", "tv", path)).status_code
        for path, methods in paths.items()
        for method in methods
    }
    assert len(answers) > 30
    open_to_all = {route: code for route, code in answers.items() if code != 401}
    assert open_to_all == {("get", "/health"): 503, ("get", "/blueprint.yaml"): 200}


def test_the_blueprint_has_this_daemons_base_topic(stranger):
    assert "handcue/test" in stranger.get("/blueprint.yaml").text


@pytest.mark.parametrize("path", ["/static/../api/status", "/static/%2e%2e/server.py", "/static//etc/hostname"])
def test_the_public_folder_leads_nowhere_else(stranger, path):
    assert stranger.get(path).status_code in (401, 404)


def test_the_login_link_sets_a_cookie_that_is_not_the_token(stranger):
    assert stranger.get("/login?token=wrong").status_code == 401
    answer = stranger.get(f"/login?token={TOKEN}", follow_redirects=False)
    cookie = answer.headers["set-cookie"]
    assert (answer.status_code, answer.headers["location"]) == (303, "./")
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    assert TOKEN not in cookie
    assert stranger.put("/api/practice", headers={"Origin": "http://testserver"}).status_code == 204
    stranger.post("/api/logout")
    assert stranger.get("/api/status").status_code == 401


def test_a_bad_login_link_takes_a_browser_to_the_page(stranger):
    answer = stranger.get("/login?token=wrong", headers={"Accept": "text/html"})
    assert (answer.url.fragment, answer.headers["content-type"][:9]) == ("login/refused", "text/html")
    assert not stranger.cookies


@pytest.mark.parametrize(
    "sign",
    [
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://testserver:8123"},
        {"Origin": "null"},
        {"Origin": "http://["},
        {"Referer": "http://testserver:8123/lovelace"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_the_cookie_is_no_use_from_another_site_or_port(api, sign):
    api.post("/api/login")
    del api.headers["Authorization"]
    assert api.get("/api/status").headers["cross-origin-resource-policy"] == "same-origin"
    assert api.get("/api/status", headers=sign).status_code == 401
    assert api.put("/api/practice", headers=sign).status_code == 401


class Door:
    def __init__(self, token):
        self.now = 0.0
        self.keeper = Doorkeeper(lambda: token, lambda: self.now)

    def knock(self, token, address="192.0.2.1"):
        headers = [(b"authorization", f"Bearer {token}".encode())]
        scope = {"type": "http", "path": "/", "headers": headers, "client": (address, 1), "server": ("", 80)}
        try:
            self.keeper.admit(HTTPConnection(scope))
        except HTTPException as refusal:
            return refusal.status_code
        return 200


def test_guessing_a_short_token_is_cut_off_for_that_address_until_the_minute_is_over():
    door = Door("short")
    assert [door.knock(guess) for guess in range(MAX_FAILURES + 1)] == [401] * MAX_FAILURES + [429]
    assert door.knock("short") == 429
    assert door.knock("short", address="192.0.2.2") == 200
    door.now += WINDOW + 1
    assert door.knock("short") == 200


@pytest.mark.parametrize(("token", "guesses"), [(TOKEN, range(100)), ("short", ["stale"] * 100)])
def test_the_owner_is_not_locked_out_by_failures_that_could_never_succeed(token, guesses):
    door = Door(token)
    assert [door.knock(guess) for guess in guesses][-1] == 429
    assert door.knock(token) == 200


def test_a_request_past_the_size_limit_is_refused_with_or_without_a_length(api):
    assert api.put("/api/config", content=b"#" * (MAX_BODY_BYTES + 1)).status_code == 413
    assert api.put("/api/config", content=iter([b"#" * MAX_BODY_BYTES, b"#"])).status_code == 413
    assert api.post("/api/devices/tv/suggestions", json=[{}] * 2 * MAX_JSON_VALUES).status_code == 413
    assert api.patch("/api/settings", json={"name": '",' * 2 * MAX_JSON_VALUES}).status_code == 422


@pytest.mark.parametrize(
    "body", ["[" * 100_000, '{"a":' * 150 + "1" + "}" * 150, '{"wake": {"hold": NaN}}', '{"name": "\\ud800"}', "{", "7"]
)
def test_broken_or_deeply_nested_json_is_refused(api, body):
    assert api.patch("/api/settings", content=body, headers={"Content-Type": "application/json"}).status_code == 422


def test_no_answer_holds_a_secret(api):
    paths = [path for path, methods in api.get("/openapi.json").json()["paths"].items() if "get" in methods]
    answers = [api.get(re.sub(r"\{\w+\}", "tv", path)) for path in paths if path not in ("/api/events", "/login")]
    answers.append(api.patch("/api/settings", json={"mqtt": {"password": ["broker-secret"]}}))
    answers.append(api.put("/api/enabled", json={"enabled": "broker-secret"}))
    for answer in answers:
        assert not re.search(f"camera-secret|broker-secret|{TOKEN}", answer.text), answer.url
