"""Teaching a gesture, and seeing it operate an appliance."""

import re

import pytest
from playwright.sync_api import expect

from pipelines.core.sighting import Sighting
from pipelines.files.recording import write_recording
from pipelines.synthetic.performer import perform
from tests.rigs.page import MARKUP, TV, VOLUME, choose_file, click, open_tab, saved, teach
from tests.rigs.signs import sign
from tests.rigs.support import wait_for

NAME = f"{MARKUP} a/b?"
EMPTY_ROOM = [Sighting(n / 10, 640, 480) for n in range(10)]


@pytest.fixture
def watching(tmp_path, configure):
    def daemon_watching(sightings):
        write_recording(source := tmp_path / "camera.jsonl", sightings)
        daemon = configure(camera={"source": source}, wake={"enabled": False}, devices={"tv": TV})
        wait_for(lambda: daemon.status()["camera"]["state"] == "streaming")
        return daemon

    return daemon_watching


def names(daemon):
    return [taught["name"] for taught in daemon.api.get("/api/taught").json()]


def export(daemon, path):
    path.write_bytes(daemon.api.get("/api/taught/export").content)
    return path


def begin(page, kind):
    click(page, "Teach a gesture")
    page.get_by_label("Name").fill("thumb UP")
    click(page, "Next")
    expect(page.get_by_text("There is already a gesture “Thumb up”")).to_be_visible()
    page.get_by_label("Name").fill(NAME)
    page.get_by_label("Kind").select_option(kind)
    click(page, "Next")
    expect(page.get_by_role("heading", name=f"Teach: {NAME}")).to_be_visible()


def test_gesture_taught_in_front_of_the_camera_operates_an_appliance(watching, home, visit):
    tv = home.appliances[TV["entity_id"]]
    daemon = watching(sign("pinky"))
    page = visit(daemon, "#gestures")
    begin(page, "pose")
    for number in (1, 2):
        click(page, f"Record example {number}")
        expect(page.get_by_text("Now!")).to_be_visible()
        expect(page.get_by_text(f"Example {number}", exact=True)).to_be_visible()
    click(page, "Choose what it does")
    expect(page.get_by_label("When you show")).to_have_value(NAME)
    page.get_by_label("Action").select_option(label="Volume up")
    click(page, "Save")
    expect(page.locator(".tile").first).to_contain_text("tv · Volume up")
    open_tab(page, "Live")
    row = page.locator(".history > li", has_text="Done tv · Volume up").first
    expect(row).to_contain_text(NAME)
    expect(row.locator("img")).to_be_visible()  # the user's own hand, drawn from the first example
    assert tv.volume > 20
    assert not page.locator("img[src=x]").count()

    row.get_by_role("button", name="I did not mean that").click()
    click(page, "Mark as a mistake")
    expect(page.locator(".history")).to_contain_text("Known mistake")


def test_enrolment_shows_which_gestures_work_and_replaces_one_that_does_not(watching, visit):
    daemon = watching(sighting for sighting in perform(["thumb_up"], wake=False) if 1.1 < sighting.t < 1.6)
    for gesture, command in (("thumb_up", "volume_up"), ("wave", "mute")):
        daemon.api.post("/api/mappings", json={"gesture": gesture, "device": "tv", "command": command})
    page = visit(daemon, "#gestures")
    click(page, "Learn my way…")
    click(page, "Start")
    dialog = page.get_by_role("dialog", name="Let handcue learn your way")
    expect(dialog).to_contain_text("That is all", timeout=60_000)
    expect(dialog).to_contain_text("Thumb up: Works for you")
    expect(dialog).to_contain_text("Wave: The hand was not seen to make that movement")
    assert names(daemon) == []
    click(page, "Replace with “Thumb down”…")
    click(page, "Save")
    expect(dialog).to_contain_text("Replaced.")
    assert [mapping["gesture"] for mapping in daemon.api.get("/api/mappings").json()] == ["thumb_up", "thumb_down"]


def test_examples_are_judged_and_the_gesture_is_renamed_exported_deleted_and_imported(daemon, tmp_path, visit):
    page = visit(daemon, "#gestures")

    def upload(sightings):
        write_recording(path := tmp_path / "example.jsonl.gz", sightings)
        choose_file(page, "Add a recording from a file", path)

    begin(page, "motion")
    page.get_by_text("More options").click()
    rows = page.get_by_role("dialog").get_by_role("listitem")
    upload(EMPTY_ROOM)
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("hand")
    upload(perform(["swipe_left"], wake=False))
    expect(rows).to_contain_text(["Check"])
    click(page, "Discard Example 1")
    expect(rows).to_have_count(0)
    for seed in (1, 2):
        upload(sign("zigzag", seed=seed))
        expect(rows).to_contain_text(["Good"] * seed)
    click(page, "Close")

    page.locator(".tile").first.click()
    click(page, "Rename")
    page.get_by_label("Name", exact=True).fill("Zorro")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Zorro").click()
    with page.expect_download() as export:
        page.get_by_role("link", name="Export", exact=True).click()
    exported = export.value.path()
    click(page, "Delete")
    click(page, "Delete")
    wait_for(lambda: not names(daemon))
    expect(page.get_by_role("dialog")).to_have_count(0)
    choose_file(page, "Import", exported)
    expect(page.locator(".tile").first).to_contain_text("Zorro")
    assert names(daemon) == ["Zorro"]


def test_closing_the_window_while_it_records_saves_nothing(watching, visit):
    daemon = watching(sign("pinky"))
    page = visit(daemon, "#gestures")
    begin(page, "pose")
    with page.expect_request("**/taught/record"):
        click(page, "Record example 1")
    click(page, "Close")
    # The camera is free for this one only once the first has ended.
    wait_for(lambda: daemon.api.post("/api/taught/record", json={"name": "next", "seconds": 3}).status_code == 201)
    assert names(daemon) == ["next"]


def test_deleting_a_gesture_that_only_confirms_says_so_keeps_the_action_and_is_undone(daemon, visit):
    teach(daemon, "Zorro", "zigzag")
    power = {"gesture": "push", "device": "tv", "command": "power", "confirm_with": "Zorro"}
    daemon.api.post("/api/mappings", json=power).raise_for_status()
    page, before = visit(daemon, "#gestures"), saved(daemon)
    page.get_by_role("button", name="Zorro").click()
    expect(page.get_by_role("dialog")).to_contain_text("Confirms tv · Turn on or off")
    click(page, "Delete")
    expect(page.get_by_role("dialog").last).to_contain_text("will wait for the usual confirming gesture")
    click(page, "Delete")
    expect(page.get_by_text("Deleted “Zorro”")).to_be_visible()
    assert [(it["gesture"], it.get("confirm")) for it in saved(daemon)["mappings"]] == [
        ("thumb_up", None),
        ("push", True),
    ]
    click(page, "Undo")
    expect(page.get_by_text("Put back")).to_be_visible()
    assert (names(daemon), saved(daemon)) == (["Zorro"], before)


def test_import_knows_a_renamed_gesture_and_asks_about_a_name_in_use(daemon, tmp_path, visit):
    zorro = teach(daemon, "Zorro", "zigzag")
    exported = export(daemon, tmp_path / "gestures.zip")
    daemon.api.patch(f"/api/taught/{zorro['id']}", json={"name": "Zed"}).raise_for_status()
    page = visit(daemon, "#gestures")
    choose_file(page, "Import", exported)
    expect(page.get_by_text("“Zorro” was already here, as “Zed”.")).to_be_visible()
    click(page, "OK")
    assert names(daemon) == ["Zed"]

    daemon.api.delete(f"/api/taught/{zorro['id']}").raise_for_status()
    teach(daemon, "Zorro", "pinky")
    choose_file(page, "Import", exported)
    click(page, "Keep both")
    expect(page.get_by_text("“Zorro” was added, as “Zorro 2”.")).to_be_visible()
    assert [len(it["examples"]) for it in daemon.api.get("/api/taught").json()] == [1, 1]


def test_pose_taught_as_a_movement_warns_of_the_built_in_one(daemon, tmp_path, visit):
    page = visit(daemon, "#gestures")
    begin(page, "motion")
    page.get_by_text("More options").click()
    write_recording(path := tmp_path / "thumb.jsonl", perform(["thumb_up"], wake=False))
    choose_file(page, "Add a recording from a file", path)
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_contain_text("thumb up")


def test_waking_pose_can_be_practised(configure, tmp_path, visit):
    write_recording(source := tmp_path / "palm.jsonl", perform([]))
    page = visit(configure(camera={"source": source}, devices={"tv": TV}, mappings=[VOLUME]), "#gestures")
    page.get_by_role("button", name="Open palm").click()
    click(page, "Practise")
    expect(page.get_by_text("That's it!")).to_be_visible()
    expect(page.get_by_text(re.compile(r"([2-9]) of \1 so far"))).to_be_visible()  # again, though it is awake now


def test_end_of_practice_in_one_window_lets_nothing_through_while_another_teaches(daemon, visit):
    teaching = visit(daemon, "#gestures")
    begin(teaching, "pose")
    practising = visit(daemon, "#gestures", beside=teaching)
    click(practising, "Practise")
    expect(practising.get_by_text("Waiting for your gesture.")).to_be_visible()
    with practising.expect_response(lambda response: response.request.method == "DELETE"):
        click(practising, "Stop practising")
    assert daemon.status()["practice"]
    with teaching.expect_response(lambda response: response.request.method == "DELETE"):
        click(teaching, "Close")


def test_window_about_a_gesture_that_has_gone_says_so(daemon, visit):
    zorro = teach(daemon, "Zorro", "zigzag")
    page = visit(daemon, "#gestures")
    page.get_by_role("button", name="Zorro").click()
    daemon.api.patch(f"/api/taught/{zorro['id']}", json={"name": "Zed"}).raise_for_status()
    expect(page.get_by_role("dialog")).to_contain_text("The gesture “Zorro” has been deleted or renamed.")
    click(page, "Close")
    page.get_by_role("button", name="Zed").click()
    click(page, "Add an action")
    page.get_by_label("Action").select_option("mute")
    daemon.api.delete(f"/api/taught/{zorro['id']}").raise_for_status()
    expect(page.get_by_role("dialog")).to_contain_text("The gesture “Zed” has been deleted or renamed.")
    page.get_by_label("When you show").select_option("fist")
    click(page, "Save")
    expect(page.get_by_role("button", name="Fist")).to_contain_text("tv · Mute")
