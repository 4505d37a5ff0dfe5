import time

from daemon.runtime import router
from tests.rigs.daemon import api_in_process


def test_practice_lapses_when_its_page_stops_asking(tmp_path, monkeypatch):
    api = api_in_process(tmp_path)
    api.put("/api/practice")
    assert api.get("/api/status").json()["practice"]
    now = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: now() + router.PRACTICE_LEASE)
    assert not api.get("/api/status").json()["practice"]
