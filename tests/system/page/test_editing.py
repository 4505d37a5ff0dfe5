"""Mappings, appliances, zones and settings."""

import pytest
from playwright.sync_api import Error, expect

from tests.rigs.page import (
    MARKUP,
    PHONE,
    TV,
    VOLUME,
    choose_file,
    click,
    fits_the_screen,
    newest,
    open_tab,
    refusal,
    saved,
    teach,
)
from tests.rigs.support import wait_for

# A checkbox is pressed by its label.
TOO_SMALL = """() => [...document.querySelectorAll("a, button, input, select, summary")]
    .filter(it => it.checkVisibility())
    .map(it => it.type === "checkbox" ? it.labels[0] : it)
    .filter(it => it.getBoundingClientRect().height < 43.9)
    .map(it => it.outerHTML)"""


def test_mapping_is_edited_tested_refused_on_conflict_and_removed(daemon, home, visit):
    tv = home.appliances[TV["entity_id"]]
    page = visit(daemon, "#appliances")
    click(page, "Test Thumb up: Volume up")
    expect(page.get_by_text("Done: tv · Volume up")).to_be_visible()
    assert tv.volume == 25

    click(page, "Edit Thumb up: Volume up")
    page.get_by_label("When you show").select_option(label="Fist")
    page.get_by_label("Action").select_option(label="Set the volume")
    page.get_by_label("Value").fill("loud")
    click(page, "Save")
    expect(refusal(page)).to_have_text("Value: 'loud' is not a number from 0 to 100.")
    page.get_by_label("Value").fill("60")
    click(page, "Save")
    expect(page.get_by_role("dialog")).to_be_hidden()
    daemon.simulate("fist")
    wait_for(lambda: tv.volume == 60)

    click(page, "Add a gesture (tv)")
    page.get_by_label("When you show").select_option(label="Fist")
    page.get_by_label("Action").select_option(label="Volume down")
    click(page, "Save")
    expect(refusal(page)).to_contain_text("When you show: “Fist” already sends set the volume to tv")
    click(page, "Close")
    click(page, "Discard")
    click(page, "Edit Fist: Set the volume: 60")
    click(page, "Remove")
    expect(page.get_by_text("No gesture operates it yet.")).to_be_visible()
    assert not saved(daemon).get("mappings")


def test_drag_step_size_condition_and_limits_are_set_in_the_forms(daemon, home, visit):
    page = visit(daemon, "#appliances")
    click(page, "Add a gesture (tv)")
    page.get_by_label("When you show").select_option(label="Drag up or down")
    expect(page.get_by_label("Action").locator("option")).to_have_text(["Volume", "Playback"])
    page.get_by_text("Only at some times").click()
    page.get_by_label("Depends on").select_option(TV["entity_id"])
    page.get_by_label("While that is").fill("playing, paused")
    click(page, "Save")
    expect(page.get_by_text(f"Volume, while {TV['entity_id']} is playing or paused")).to_be_visible()

    click(page, "Edit Thumb up: Volume up")
    page.get_by_label("Size of a step").fill("2,5")
    click(page, "Save")
    expect(page.get_by_text("Volume up: by 2.5 volume points")).to_be_visible()

    click(page, "Edit (tv)")
    page.get_by_text("Limits").click()
    page.get_by_label("Highest volume").fill("30")
    click(page, "Save")
    expect(page.get_by_role("dialog")).to_be_hidden()
    daemon.api.post("/api/gestures/drag_vertical/simulate?distance=2")
    open_tab(page, "Live")
    expect(newest(page)).to_contain_text("Volume 30.")
    assert home.appliances[TV["entity_id"]].volume == 30


def test_keyboard_alone_edits_a_mapping_and_keeps_its_place(daemon, visit):
    page = visit(daemon, "#appliances")
    expect(page.get_by_role("heading", name="tv")).to_be_visible()

    def tab_to(control):
        for _ in range(30):
            page.keyboard.press("Tab")
            if control.evaluate("it => it === document.activeElement"):
                return
        raise AssertionError(f"Tab does not reach {control}")

    tab_to(page.get_by_role("button", name="Edit Thumb up"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    tab_to(page.get_by_label("Action"))
    page.keyboard.type("Mute")
    tab_to(page.get_by_role("button", name="Save"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Edit Thumb up: Mute or unmute")).to_be_focused()
    assert saved(daemon)["mappings"][0]["command"] == "mute"


def test_appliance_is_added_by_hand_and_a_door_asks_before_its_test(daemon, listener, visit):
    page = visit(daemon, "#appliances", viewport=PHONE)
    click(page, "Add an appliance")
    click(page, "Add one by hand…")
    page.get_by_label("Name").fill("tv")
    page.get_by_label("Kind").select_option("switch")
    page.get_by_label("Reached through").select_option("mqtt")
    for label, text in {"Command": "toggle", "Topic": "relay/1", "Payload": "007"}.items():
        page.get_by_role("textbox", name=label).fill(text)
    page.get_by_label("Does it open a door").select_option("true")
    assert fits_the_screen(page)
    click(page, "Save")
    expect(page.get_by_text("already an appliance")).to_be_visible()
    assert saved(daemon)["devices"] == {"tv": TV}
    page.get_by_label("Name").fill("Car port?")
    click(page, "Save")
    expect(page.get_by_text("There is nothing to suggest.")).to_be_visible()
    click(page, "Continue")

    click(page, "Test (Car port?)")
    click(page, "Turn on or off")
    click(page, "Cancel")
    click(page, "Turn on or off")
    click(page, "Send")
    listener.wait("relay/1")
    assert [message.text for message in listener.on("relay/1")] == ["007"]
    click(page, "Close")

    click(page, "Edit (Car port?)")
    click(page, "Remove")
    click(page, "Remove")
    wait_for(lambda: saved(daemon)["devices"] == {"tv": TV})


def test_markup_in_names_stays_text_and_long_names_fit_a_phone(daemon, listener, visit):
    name = MARKUP + "W" * 40
    page = visit(daemon, "#appliances", viewport=PHONE)
    click(page, "Edit (tv)")
    page.get_by_label("Name").fill(name)
    click(page, "Save")
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    offer = {"version": 1, "entities": [{"entity_id": "light.lamp", "name": MARKUP}]}
    listener.publish("handcue/test/bridge/entities", offer, retain=True)
    click(page, "Add an appliance")
    expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    assert not page.locator("img[src=x]").count()
    click(page, "Close")
    daemon.simulate("thumb_up")
    for tab in ("Appliances", "Gestures", "Live"):
        open_tab(page, tab)
        expect(page.locator("main")).to_contain_text(name)
        assert not page.locator("img[src=x]").count()
        assert fits_the_screen(page)
    expect(newest(page)).to_contain_text(name)
    with pytest.raises(Error, match="TrustedHTML"):
        page.evaluate("markup => document.body.innerHTML = markup", MARKUP)


def test_zone_drawn_on_the_mirror_image_is_saved_where_the_camera_sees_it(daemon, visit):
    page = visit(daemon, "#settings")
    click(page, "Zones…")
    box = page.locator(".zone-editor").bounding_box()
    assert box["width"] / box["height"] == pytest.approx(640 / 480, abs=0.01)
    page.mouse.click(box["x"] + 50, box["y"] + 50)  # a tap makes no zone
    page.mouse.move(box["x"] + 0.1 * box["width"], box["y"] + 0.2 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 0.5 * box["height"])
    page.mouse.up()
    click(page, "Add a zone to watch")
    for key in ("ArrowLeft", "Shift+ArrowDown"):
        page.keyboard.press(key)
    click(page, "Save zones")
    expect(page.locator("main .zone")).to_have_count(2)
    assert saved(daemon)["tracking"]["zones"] == [
        pytest.approx({"kind": "ignore", "left": 0.6, "top": 0.2, "right": 0.9, "bottom": 0.5}, abs=0.01),
        {"kind": "watch", "left": 0.32, "top": 0.3, "right": 0.72, "bottom": 0.72},
    ]


def test_zone_stays_on_its_part_of_the_room_when_the_picture_is_turned_or_swapped(configure, visit):
    daemon = configure(tracking={"zones": [{"kind": "ignore", "left": 0, "top": 0, "right": 0.2, "bottom": 0.4}]})
    page = visit(daemon, "#settings")

    def sides():
        return [saved(daemon)["tracking"]["zones"][0][side] for side in ("left", "top", "right", "bottom")]

    page.get_by_label("Turn the picture upright by").select_option("90")
    wait_for(lambda: sides() == pytest.approx([0.6, 0, 1, 0.2]))
    page.get_by_label("Swap left and right").check()
    wait_for(lambda: sides() == pytest.approx([0, 0, 0.4, 0.2]))
    expect(page.locator("main .zone")).to_have_attribute("style", "inset: 0% 0% 80% 60%;")


def test_refusals_name_the_field_on_the_screen_and_a_decimal_comma_is_a_number(configure, visit):
    ac = {"type": "air_conditioner", "entity_id": "climate.hvac"}
    daemon = configure(devices={"tv": TV, "ac": ac}, mappings=[VOLUME | {"repeat": True}])
    page = visit(daemon, "#appliances")
    click(page, "Edit Thumb up: Volume up")
    page.get_by_text("Confirming", exact=True).click()
    page.get_by_label("Wait for a second gesture").select_option("true")
    click(page, "Save")
    expect(refusal(page)).to_contain_text("Repeat while held: a command that waits")
    expect(page.get_by_label("Repeat while held")).to_have_attribute("aria-invalid", "true")
    click(page, "Close")
    click(page, "Discard")

    click(page, "Edit (tv)")
    page.get_by_label("Wait for a confirming gesture").select_option("true")
    click(page, "Save")
    expect(refusal(page)).to_contain_text("That would break “Thumb up” (tv · Volume up): a command that waits")
    page.get_by_label("Entity").fill("the telly")
    click(page, "Save")
    expect(refusal(page)).to_contain_text("Entity: 'the telly' is not")
    click(page, "Close")
    click(page, "Discard")

    click(page, "Add a gesture (ac)")
    page.get_by_label("Action").select_option("set_temperature")
    page.get_by_label("Value").fill("21,5")
    click(page, "Save")
    expect(page.get_by_text("Set the temperature: 21,5")).to_be_visible()

    open_tab(page, "Settings")
    hold = page.get_by_label("Seconds to hold it")
    for typed, words in (("soon", "“soon” is not a number"), ("99", "should be less than or equal to 10")):
        hold.fill(typed)
        hold.press("Enter")
        expect(page.get_by_text(f"Seconds to hold it: {words}")).to_be_visible()
    hold.fill("1,5")
    hold.press("Enter")
    wait_for(lambda: saved(daemon).get("wake") == {"hold": 1.5})


def test_removal_is_undone_with_order_and_secrets_as_they_were(configure, visit):
    keypad = {"type": "switch", "confirm": True, "mqtt": {"toggle": {"topic": "keypad", "payload": "code 4711"}}}
    mappings = [{"gesture": "rock", "device": "keypad", "command": "toggle"}, VOLUME, VOLUME | {"gesture": "fist"}]
    daemon = configure(devices={"keypad": keypad, "tv": TV}, mappings=mappings)
    page, before = visit(daemon, "#appliances"), saved(daemon)
    for buttons in (["Edit Thumb up: Volume up", "Remove"], ["Edit (keypad)", "Remove", "Remove"]):
        for label in buttons:
            click(page, label)
        expect(page.get_by_role("button", name=buttons[0])).to_be_hidden()
        click(page, "Undo")
        expect(page.get_by_role("button", name=buttons[0])).to_be_visible()
        assert saved(daemon) == before

    click(page, "Edit Fist: Volume up")
    click(page, "Remove")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    daemon.api.patch("/api/settings", json={"wake": {"hold": 2}}).raise_for_status()
    click(page, "Undo")
    expect(page.get_by_text("Something else has changed since.")).to_be_visible()
    assert saved(daemon)["wake"] == {"hold": 2}


def test_page_goes_back_to_an_earlier_config(daemon, visit):
    daemon.api.delete("/api/devices/tv?with_mappings=true").raise_for_status()
    page = visit(daemon, "#settings", viewport=PHONE)
    click(page, "Earlier versions…")
    row = page.get_by_role("dialog").get_by_role("listitem").first
    expect(row).to_contain_text("1 appliance, 1 action. Differs in")
    assert fits_the_screen(page)
    row.get_by_role("button", name="Go back").click()
    expect(page.get_by_text("The settings are as they were")).to_be_visible()
    assert saved(daemon)["devices"] == {"tv": TV}


def test_backup_from_another_room_brings_its_gestures_and_says_what_it_left(configure, visit):
    login = {"username": "sofa", "password": "007 secret"}
    daemon = configure(name="den", mqtt=login, wake={"stay_awake": 12}, devices={"tv": TV}, mappings=[VOLUME])
    taught = teach(daemon, "Zorro", "zigzag")
    page = visit(daemon, "#settings")
    with page.expect_download() as backup:
        page.get_by_role("link", name="Download a backup").click()
    path = backup.value.path()
    daemon.api.delete(f"/api/taught/{taught['id']}").raise_for_status()
    configure()
    expect(page.get_by_label("Seconds it stays awake")).to_have_value("6")

    choose_file(page, "Restore a backup", path)
    click(page, "Replace")
    expect(page.get_by_role("dialog")).to_contain_text("1 appliance, 1 action and 1 taught gesture")
    expect(page.get_by_role("dialog")).to_contain_text("keeps its own name")
    click(page, "OK")
    expect(page.get_by_label("Seconds it stays awake")).to_have_value("12")
    assert (saved(daemon)["name"], saved(daemon)["devices"]) == ("test", {"tv": TV})
    assert [it["name"] for it in daemon.api.get("/api/taught").json()] == ["Zorro"]

    choose_file(page, "Restore a backup", path)
    page.get_by_label("Also take its name").check()
    click(page, "Replace")
    expect(page.get_by_role("dialog")).to_contain_text("The broker's password: ")
    assert saved(daemon)["name"] == "den"


def test_test_selects_for_an_unsaved_mapping_and_sends_nothing_else(daemon, home, visit):
    page, gestures = visit(daemon, "#appliances"), len(daemon.history("gesture"))
    click(page, "Edit Thumb up: Volume up")
    page.get_by_label("Action").select_option("select")
    click(page, "Test")
    wait_for(lambda: daemon.status()["selected"] == "tv")
    assert len(daemon.history("gesture")) == gestures
    assert home.appliances[TV["entity_id"]].volume == 20


def test_test_shows_a_result_that_comes_late(daemon, visit):
    page = visit(daemon, "#appliances")
    click(page, "Test Thumb up: Volume up")
    expect(page.get_by_text("No answer: tv · Volume up")).to_be_visible()  # no Home Assistant listens
    assert daemon.history("command")[-1]["status"] == "no_answer"


def test_switch_is_asked_about_when_it_is_added_and_the_answer_is_stored(configure, listener, visit):
    daemon = configure(name="porch", devices={"old relay": {"type": "switch", "entity_id": "switch.old"}})
    names = {"switch.relay_2": "Relay 2", "button.bell": "Bell", "light.lamp": "Lamp"}
    offer = {"version": 1, "entities": [{"entity_id": entity, "name": name} for entity, name in names.items()]}
    listener.publish("handcue/porch/bridge/entities", offer, retain=True)
    page = visit(daemon, "#setup/5", viewport=PHONE)
    click(page, "Add Relay 2")
    click(page, "Close")
    for name, answer in (("Relay 2", "Yes, wait for a confirming gesture"), ("Bell", "No, act at once"), ("Lamp", "")):
        click(page, f"Add {name}")
        if answer:
            expect(page.get_by_role("heading", name=f"Does “{name}” open a door")).to_be_visible()
            click(page, answer)
        expect(page.get_by_role("button", name=f"Added {name}")).to_be_visible()
    open_tab(page, "Appliances")
    click(page, "Answer (old relay)")
    click(page, "Yes, wait for a confirming gesture")
    expect(page.get_by_text("Until you say")).to_be_hidden()
    answers = {name: device.get("confirm") for name, device in saved(daemon)["devices"].items()}
    assert answers == {"old relay": True, "Relay 2": True, "Bell": False, "Lamp": None}

    click(page, "Edit (Bell)")
    page.get_by_label("Entity").fill("button.opener")
    expect(page.get_by_label("Does it open a door")).to_have_value("")


def test_action_that_cannot_work_says_so(daemon, visit):
    page = visit(daemon, "#appliances")
    click(page, "Edit Thumb up: Volume up")
    page.get_by_label("When you show").select_option("palm")
    click(page, "Save")
    expect(page.get_by_text("Saved, but it cannot work")).to_be_visible()
    expect(page.get_by_role("listitem")).to_contain_text("Cannot work “Open palm” is the waking pose")
    open_tab(page, "Live")
    expect(page.get_by_text("“Open palm” (tv · Volume up) cannot work.")).to_be_visible()


def test_everything_that_is_pressed_on_a_phone_is_44_pixels_high(daemon, visit):
    daemon.simulate("wave")
    page = visit(daemon, viewport=PHONE, has_touch=True)
    for view, heading in (("live", "Live"), ("appliances", "Appliances"), ("settings", "Settings"), ("setup", "aim")):
        page.goto(f"{daemon.url}/#{view}")
        expect(page.get_by_role("heading", level=1)).to_contain_text(heading)
        assert page.evaluate(TOO_SMALL) == []
    open_tab(page, "Appliances")
    click(page, "Edit Thumb up: Volume up")
    expect(page.get_by_role("dialog")).to_be_visible()
    assert page.evaluate(TOO_SMALL) == []
