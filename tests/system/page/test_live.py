"""Seeing what handcue sees, and why something did not fire."""

from functools import partial

import pytest
from playwright.sync_api import expect

from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform
from tests.rigs.daemon import recording
from tests.rigs.demo import Demo
from tests.rigs.network_cameras import MjpegCamera, empty_room, jpeg
from tests.rigs.page import PHONE, TV, click, newest, open_tab
from tests.rigs.support import wait_for

DEVICES = {"tv": TV, "stray": {"type": "light", "entity_id": "light.not_allowed"}}
MAPPINGS = [
    {"gesture": "thumb_up", "device": "tv", "command": "volume_up"},
    {"gesture": "one", "device": "tv", "command": "select"},
    {"gesture": "swipe_up", "device": "tv", "command": "mute", "when_selected": True},
    {"gesture": "push", "device": "tv", "command": "power", "confirm": True},
    {"gesture": "rock", "device": "stray", "command": "toggle"},
]
# A headless browser has no tab to hide.
SET_HIDDEN = """value => {
    Object.defineProperty(document, "hidden", {value, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
def start(configure):
    return partial(configure, devices=DEVICES, mappings=MAPPINGS)


def test_each_gesture_is_listed_with_its_result_or_why_it_did_nothing(start, home, broker, visit):
    daemon = start(wake={"stay_awake": 600})
    page = visit(daemon.wait_healthy())
    expect(page.locator(".readiness")).to_contain_text("To wake it, show “Open palm”")
    for gesture, *words in [
        ("thumb_up", "Thumb up", "Done tv · Volume up"),
        ("wave", "Not mapped", "This gesture has no action yet."),
        ("swipe_up", "Nothing selected", "“One finger” for tv"),
        ("rock", "Refused stray · Turn on or off", "not among those picked"),
        ("one", "Selected tv"),
        ("push", "Confirm with: Thumb up"),
        ("thumb_up", "Confirmed"),
    ]:
        daemon.simulate(gesture)
        for text in words:
            expect(newest(page)).to_contain_text(text)
    rows = page.locator(".history > li")
    expect(rows.nth(1)).to_contain_text("Done tv · Turn on or off")
    expect(page.locator(".readiness")).to_contain_text("Selected: tv")
    before = rows.all_text_contents()[:7]
    page.reload()
    expect(rows).to_contain_text(before)

    broker.kill()
    expect(page.get_by_role("link", name="Check the broker")).to_be_visible()
    daemon.simulate("thumb_up")
    expect(newest(page)).to_contain_text("Not sent")

    page.get_by_role("switch", name="Gesture control").uncheck()
    expect(page.locator(".readiness")).to_contain_text("Switched off")
    assert not daemon.status()["enabled"]
    broker.start()


def test_hand_is_drawn_and_a_gesture_made_while_asleep_is_explained(start, tmp_path, visit):
    source = recording(tmp_path / "unwoken.jsonl", ["thumb_up"], wake=False)
    daemon = start(camera={"source": source})
    page = visit(daemon)
    expect(page.locator("canvas.skeleton")).to_be_visible()
    expect(page.locator(".history")).to_contain_text("It was asleep.")
    expect(page.locator(".history")).to_contain_text("Thumb up")


def test_hand_that_is_too_far_is_named(start, visit):
    sightings = [it for length in (18, 11) for it in perform([], fps=10, size=(320, 240), hand_px=length)]
    pictures = [jpeg(paint(sighting)) for sighting in sightings]
    with MjpegCamera(lambda number: pictures[number % len(pictures)], fps=10) as camera:
        daemon = start(camera={"source": camera.url()})
        expect(visit(daemon).locator(".history")).to_contain_text("Too far")


def test_darkness_a_lost_camera_and_a_lost_daemon_are_named(start, visit):
    with MjpegCamera(empty_room(level=3), fps=10) as camera:
        daemon = start(camera={"source": camera.url()})
        page = visit(daemon)
        expect(page.locator(".readiness")).to_contain_text("Too dark")
        camera.unplug()
        expect(page.locator(".readiness")).to_contain_text("Cannot see")
        camera.pictures = empty_room()
        camera.plug_in()
        daemon.kill()
        expect(page.get_by_role("alert")).to_contain_text("Trying again")
        expect(page.locator("canvas.picture")).to_be_hidden()
        daemon.start()
        expect(page.locator(".readiness")).to_contain_text("Asleep")
        expect(page.locator("canvas.picture")).to_be_visible()


def test_picture_is_asked_for_only_while_it_is_shown_and_allowed(start, visit):
    with MjpegCamera(fps=10) as camera:
        daemon = start(camera={"source": camera.url()})
        page, asked = visit(daemon), []
        page.on("request", lambda request: request.url.endswith("/picture") and asked.append(request))

        def asks_for_pictures():
            page.wait_for_timeout(200)
            asked.clear()
            page.wait_for_timeout(500)
            return bool(asked)

        wait_for(asks_for_pictures)
        open_tab(page, "Appliances")
        assert not asks_for_pictures()
        open_tab(page, "Live")
        page.evaluate(SET_HIDDEN, True)
        assert not asks_for_pictures()
        page.evaluate(SET_HIDDEN, False)
        wait_for(asks_for_pictures)
        daemon.config.write_text(daemon.config.read_text().replace("http:\n", "http:\n  picture: false\n"))
        expect(page.get_by_text("Picture turned off")).to_be_visible()
        expect(page.locator("canvas.picture")).to_be_hidden()
        assert not asks_for_pictures()


def test_guide_animates_and_practice_sends_nothing(start, home, visit):
    tv = home.appliances[TV["entity_id"]]
    daemon = start()
    commands = daemon.history("command")
    page = visit(daemon.wait_healthy(), "#gestures", reduced_motion="no-preference")
    expect(page.locator(".tile")).to_have_count(len(daemon.api.get("/api/gestures").json()))
    page.get_by_role("button", name="Thumb up").click()
    hand, looks = page.get_by_role("dialog").locator("canvas"), set()
    wait_for(lambda: looks.add(hand.evaluate("canvas => canvas.toDataURL()")) or len(looks) > 3)
    click(page, "Practise")
    expect(page.get_by_text("Waiting for your gesture.")).to_be_visible()
    daemon.simulate("fist")
    expect(page.get_by_text("That looked like “Fist”.")).to_be_visible()
    daemon.simulate("thumb_up")
    expect(page.get_by_text("1 of 2 so far.")).to_be_visible()
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.keyboard.press("Escape")
    assert daemon.history("command") == commands
    daemon.simulate("thumb_up")
    wait_for(lambda: tv.volume == 25)


def test_in_the_demo_a_click_goes_through_the_real_pipeline_to_an_appliance(tmp_path, visit):
    with Demo(tmp_path) as demo:
        page = visit(demo, viewport=PHONE)
        tv = page.get_by_role("group", name="Simulated tv")
        page.get_by_role("button", name="Pad down tv").click()
        expect(page.get_by_label("Play by itself")).not_to_be_checked()
        expect(tv.locator(".chosen")).to_have_text("Summit", timeout=90_000)
        expect(page.locator(".history")).to_contain_text("% sure")
        for part in (page.locator(".stage"), tv, page.locator(".chips").first, newest(page)):
            expect(part).to_be_in_viewport()

        asked = []
        page.on("request", lambda request: "/perform/" in request.url and asked.append(request.url.split("/")[-1]))
        with page.expect_response("**/perform/drag_vertical"):
            page.get_by_role("button", name="Drag up or down").click()  # which works only on a selected appliance
        assert asked == ["drag_vertical"]
        expect(page.locator(".stage")).to_contain_text("tv · Volume")
