import time

from daemon.runtime import practice
from tests.rigs.daemon import api_in_process


def test_practice_lapses_when_its_page_stops_asking(tmp_path, monkeypatch):
    api = api_in_process(tmp_path)
    api.put("/api/practice")
    assert api.get("/api/status").json()["practice"]
    now = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: now() + practice.LEASE)
    assert not api.get("/api/status").json()["practice"]


def test_practice_lasts_until_its_last_holder_lets_go(tmp_path):
    api = api_in_process(tmp_path)
    for holder in ("teaching", "guide"):
        api.put("/api/practice", params={"holder": holder}).raise_for_status()
    api.delete("/api/practice", params={"holder": "guide"})
    api.delete("/api/practice")
    api.post("/api/gestures/wave/simulate")
    assert [event["practice"] for event in api.get("/api/history").json()] == [True]
    api.delete("/api/practice", params={"holder": "teaching"})
    assert not api.get("/api/status").json()["practice"]
