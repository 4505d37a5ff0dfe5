"""The opt-in history."""

import time

import pytest

from daemon.runtime import week
from daemon.runtime.journal import Recognised
from pipelines.core.events import PassedOver
from pipelines.synthetic.performer import perform
from tests.rigs.daemon import api_in_process

CLIP = tuple(perform(["circle_cw"], wake=False, fps=15))


@pytest.fixture
def api(tmp_path):
    return api_in_process(tmp_path, history={"enabled": True})


def live(api, *events, enabled=True):
    service = api.app.state.service
    for event in events:
        service.router.route(event) if isinstance(event, PassedOver) else service.journal.add(event)
    service.week.follow(enabled, 0.25)
    return service.week


def hit(name, simulated=False):
    return Recognised(name, 0.9, simulated, practice=False)


def test_it_counts_hits_and_misses_and_a_near_miss_becomes_an_example(api):
    aftermath = PassedOver(0, "return_stroke", "circle_cw", 0.9, CLIP)
    live(api, hit("ok"), hit("ok", simulated=True), hit("circle_cw"), aftermath, PassedOver(0, "too_dark"))
    live(api, PassedOver(0, "unsure", "circle_cw", 0.4, CLIP))
    answer = api.get("/api/week").json()
    assert [tuple(it.values()) for it in answer["scores"]] == [("circle_cw", 1, 1), ("ok", 1, 0)]
    near, dark = answer["failures"]
    assert (near["reason"], near["brightness"], dark["reason"]) == ("unsure", 0.25, "too_dark")
    assert api.get(f"/api/week/{near['id']}/skeleton").text.startswith('{"handcue_recording"')
    for attempt, gesture, status in [(dark, "ok", 404), (near, "circel", 422), (near, "circle_cw", 204)]:
        assert api.post(f"/api/week/{attempt['id']}/example", json={"gesture": gesture}).status_code == status
    assert [(it["name"], len(it["examples"])) for it in api.get("/api/taught").json()] == [("circle_cw", 1)]


def test_nothing_is_kept_unless_asked_for(api, tmp_path):
    live(api, hit("ok"), enabled=False).write()
    assert (api.get("/api/week").json()["scores"], (tmp_path / "week").exists()) == ([], False)


def test_it_writes_seldom_and_outlasts_a_restart_and_a_torn_line(api, tmp_path):
    history = live(api, hit("ok"))
    [file] = (tmp_path / "week").iterdir()
    file.write_bytes(torn := file.read_bytes() + b'{"id":"ab')
    live(api, hit("ok"))
    assert file.read_bytes() == torn
    history.write()
    restarted = api_in_process(tmp_path)
    assert restarted.get("/api/week").json()["scores"][0]["hits"] == 2
    restarted.delete("/api/week").raise_for_status()
    assert not file.exists()


def test_it_is_bounded_in_size_and_in_age(api, tmp_path, monkeypatch):
    monkeypatch.setattr(week, "MAX_SKELETON_BYTES", 1)
    monkeypatch.setattr(week, "MAX_DAY_BYTES", 60_000)
    history = live(api, PassedOver(0, "unsure", "ok", 0.4, CLIP), PassedOver(0, "unsure", "wave", 0.4, CLIP))
    assert [attempt.has_skeleton for attempt in history.attempts()] == [True, False]
    for _ in range(6):
        live(api, *[hit("ok")] * 150).write()
    assert 59_000 < sum(file.stat().st_size for file in (tmp_path / "week").iterdir()) <= 60_000
    later = time.time() + week.KEPT + week.DAY
    monkeypatch.setattr(time, "time", lambda: later)
    history.write()
    assert list((tmp_path / "week").iterdir()) == []
