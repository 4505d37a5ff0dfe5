from pipelines.files.recording import recording_lines
from tests.rigs.signs import sign


def test_undo_and_in_use_follow_a_taught_gesture_that_is_renamed_or_deleted(api):
    def named():
        settings = api.get("/api/settings").json()
        return settings["undo"]["gesture"], settings["recognition"]["in_use"]

    taught = api.post("/api/taught/upload?name=zig", content="".join(recording_lines(sign("zigzag")))).json()
    address, uses = (
        f"/api/taught/{taught['id']}",
        {"undo": {"gesture": "zig"}, "recognition": {"in_use": ["zig", "ok"]}},
    )
    api.patch("/api/settings", json=uses).raise_for_status()
    api.patch(address, json={"name": "zag"}).raise_for_status()
    assert named() == ("zag", ["zag", "ok"])
    assert api.delete(address).status_code == 409
    api.delete(f"{address}?unmap=true").raise_for_status()
    assert named() == (None, ["ok"])
