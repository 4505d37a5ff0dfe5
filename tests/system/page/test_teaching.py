"""Teaching a gesture, and seeing it operate an appliance."""

import pytest
from playwright.sync_api import expect

from pipelines.core.sighting import Sighting
from pipelines.files.recording import write_recording
from pipelines.synthetic.performer import perform
from tests.rigs.daemon import Daemon
from tests.rigs.page import MARKUP, TV, click, open_tab
from tests.rigs.signs import sign
from tests.rigs.support import wait_for

NAME = f"{MARKUP} a/b?"
EMPTY_ROOM = [Sighting(n / 10, 640, 480) for n in range(10)]


@pytest.fixture
def start(tmp_path, broker):
    def daemon_watching(sightings):
        write_recording(source := tmp_path / "camera.jsonl", sightings)
        return Daemon(
            tmp_path / "d", broker.port, camera={"source": source}, wake={"enabled": False}, devices={"tv": TV}
        )

    return daemon_watching


def choose_file(page, label, path):
    with page.expect_file_chooser() as chooser:
        click(page, label)
    chooser.value.set_files(path)


def begin(page, kind):
    click(page, "Teach a gesture")
    page.get_by_label("Name").fill("thumb UP")
    click(page, "Next")
    expect(page.get_by_text("There is already a gesture “Thumb up”")).to_be_visible()
    page.get_by_label("Name").fill(NAME)
    page.get_by_label("Kind").select_option(kind)
    click(page, "Next")
    expect(page.get_by_role("heading", name=f"Teach: {NAME}")).to_be_visible()


def test_gesture_taught_in_front_of_the_camera_operates_an_appliance(start, home, visit):
    tv = home.appliances[TV["entity_id"]]
    with start(sign("pinky")) as daemon:
        page = visit(daemon.wait_healthy(), "#gestures")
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


def test_examples_are_judged_and_the_gesture_is_renamed_exported_deleted_and_imported(start, tmp_path, visit):
    with start(EMPTY_ROOM) as daemon:
        page = visit(daemon.wait_healthy(), "#gestures")

        def upload(sightings):
            write_recording(path := tmp_path / "example.jsonl.gz", sightings)
            choose_file(page, "Add a recording from a file", path)

        def names():
            return [lesson["name"] for lesson in daemon.api.get("/api/taught").json()]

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
        wait_for(lambda: not names())
        expect(page.get_by_role("dialog")).to_have_count(0)
        choose_file(page, "Import", exported)
        expect(page.locator(".tile").first).to_contain_text("Zorro")
        assert names() == ["Zorro"]
