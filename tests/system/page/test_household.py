"""The household's screens: on a phone, in the dark theme, and by keyboard alone."""

import time

import pytest
from playwright.sync_api import expect

from daemon.runtime.journal import Ignored, Journal, Recognised
from daemon.runtime.week import WeekHistory
from pipelines.synthetic.performer import perform
from tests.rigs.page import MARKUP, PHONE, TV, VOLUME, choose_file, click, fits_the_screen, saved
from tests.rigs.support import wait_for

# The least contrast between a text and the page behind it, by WCAG's formula.
CONTRAST = """element => {
    const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
        .reduce((sum, value, at) => sum + [0.2126, 0.7152, 0.0722][at] * ((value / 255 + 0.055) / 1.055) ** 2.4, 0.05);
    return luminance(getComputedStyle(element).color) / luminance(getComputedStyle(document.body).backgroundColor);
}"""


@pytest.fixture
def phone(visit):
    return lambda daemon, view: visit(daemon, view, viewport=PHONE, color_scheme="dark")


def press(page, control, key="Enter"):
    """Tabs to the control, which so must be within the keyboard's reach."""
    expect(control).to_be_visible()
    expect(control).not_to_have_attribute("aria-busy", "true")
    for _ in range(80):
        if control.evaluate("it => it === document.activeElement"):
            return page.keyboard.press(key)
        page.keyboard.press("Tab")
    raise AssertionError("the keyboard does not reach it")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_the_lock_undo_and_the_history(configure, home, phone):
    daemon = configure(devices={"tv": TV}, mappings=[VOLUME]).wait_healthy()
    journal = Journal()
    history = WeekHistory(daemon.folder, journal)
    journal.add(Recognised("circle_cw", 0.9, simulated=False, practice=False))
    journal.add(Ignored("circle_cw", 0.4, "unsure", MARKUP), tuple(perform(["circle_cw"], wake=False, fps=15)))
    history.follow(True, 0.2)
    page, tv = phone(daemon, "#household"), home.appliances[TV["entity_id"]]

    press(page, page.get_by_role("switch", name="Locked"), "Space")
    wait_for(lambda: daemon.status()["locked"])
    press(page, button(page, "Add to Poses that open it"))
    expect(button(page, "Fist (remove)")).to_be_visible()
    assert saved(daemon)["lock"] == {"sequence": ["fist"]}
    daemon.simulate("fist")
    expect(page.get_by_role("switch", name="Locked")).not_to_be_checked()
    daemon.api.put("/api/locked", json={"locked": False}).raise_for_status()

    wait_for(lambda: daemon.status()["broker"]["bridge"])
    daemon.simulate("thumb_up")
    wait_for(lambda: tv.volume == 25)
    press(page, button(page, "Undo the last gesture"))
    wait_for(lambda: tv.volume == 20)
    press(page, button(page, "Undo the last gesture"))
    expect(page.get_by_text("There is nothing to undo.")).to_be_visible()

    expect(page.get_by_role("list", name="Hits and misses")).to_contain_text("1 recognised, 1 missed")
    expect(page.get_by_text(MARKUP)).to_be_visible()
    assert fits_the_screen(page)
    assert page.get_by_text("It is not security").evaluate(CONTRAST) > 4.5
    press(page, button(page, "Replay Circle clockwise"))
    canvas, looks = page.get_by_role("dialog").locator("canvas"), set()
    press(page, button(page, "Play"))
    wait_for(lambda: looks.add(canvas.evaluate("canvas => canvas.toDataURL()")) or len(looks) > 3)
    assert fits_the_screen(page)
    press(page, button(page, "I meant this"))
    expect(page.get_by_text("Added as an example of “Circle clockwise”")).to_be_visible()
    assert [it["name"] for it in daemon.api.get("/api/taught").json()] == ["circle_cw"]


def test_the_full_screen_view_shows_the_appliance_the_level_and_the_pad(configure, home, phone):
    mappings = [
        {"gesture": "one", "device": "tv", "command": "select"},
        {"gesture": "drag_vertical", "device": "tv", "command": "set_volume"},
        {"gesture": "pad_down", "device": "tv", "command": "volume_down", "when_selected": True},
    ]
    daemon = configure(name="tablet", devices={"tv": TV}, mappings=mappings).wait_healthy()
    page = phone(daemon, "#screen")
    answer = page.locator(".answer")
    expect(answer).to_have_text("Open palm to wake")
    expect(page.get_by_role("progressbar", name="Waking")).to_be_visible()
    wait_for(lambda: daemon.status()["broker"]["bridge"])
    time.sleep(0.3)  # for the TV's state
    daemon.simulate("one")
    expect(page.locator(".appliance-name")).to_have_text("TV")
    daemon.api.post("/api/gestures/drag_vertical/simulate?distance=2").raise_for_status()
    expect(answer).to_have_text("TV volume 35")
    expect(page.get_by_role("progressbar", name="Level")).to_have_attribute("value", "35")
    daemon.simulate("pad_down")
    expect(page.locator(".pad [aria-current]")).to_have_text("▼")
    assert fits_the_screen(page)
    assert answer.evaluate(CONTRAST) > 4.5
    assert answer.evaluate("it => parseFloat(getComputedStyle(it).fontSize)") > PHONE["width"] / 10
    press(page, page.get_by_role("link", name="Leave"))
    expect(page.get_by_role("navigation")).to_be_visible()
    for width in (740, 1000):
        page.set_viewport_size({"width": width, "height": 900})
        assert fits_the_screen(page)


def test_first_run_offers_feedback_and_tries_it(configure, listener, phone):
    page = phone(configure(feedback={"sound_device": "null"}).wait_healthy(), "#setup/6")
    press(page, button(page, "Try the feedback"))
    expect(page.get_by_text("Played a sound")).to_be_visible()
    listener.wait("handcue/test/feedback", lambda message: message.json["reason"] == "test")
    press(page, page.get_by_label("Sounds from this machine's speaker"), "Space")
    press(page, page.get_by_label("Loudness"), "ArrowLeft")
    press(page, button(page, "Try the feedback"))
    expect(page.get_by_text("No sound: the sounds are turned off.")).to_be_visible()
    assert fits_the_screen(page)


def test_a_restore_asks_for_the_password_that_the_backup_lacks(configure, phone, tmp_path):
    backup = tmp_path / "backup.zip"
    backup.write_bytes(configure(mqtt={"username": "sofa", "password": "old"}).api.get("/api/backup").content)
    page = phone(daemon := configure(), "#settings")
    choose_file(page, "Restore a backup", backup)
    page.get_by_label("Also take its name").check()
    click(page, "Replace")
    press(page, page.get_by_label("The broker's password"), "x")
    page.keyboard.press("Enter")
    wait_for(lambda: saved(daemon)["mqtt"].get("password") == "x")
