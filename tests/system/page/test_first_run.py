"""From a fresh installation to a working gesture, on a phone."""

import signal
import sys
from contextlib import ExitStack

import httpx
from playwright.sync_api import expect

from daemon.api.certificate import certificate_files, server_context
from daemon.config.models import HttpSettings
from tests.rigs.daemon import TOKEN, Daemon
from tests.rigs.home_assistant import HomeAssistant, wait_for_bridge
from tests.rigs.mosquitto import Mosquitto
from tests.rigs.network_cameras import MjpegCamera
from tests.rigs.page import PHONE, TV, VOLUME, click, fits_the_screen, saved
from tests.rigs.support import wait_for

LOGIN = ("sofa", "007 secret")
VACUUM = {"type": "vacuum", "entity_id": "vacuum.hall"}
# The camera has a dark door on its left.
DOOR_IS_LEFT = """canvas => {
    const copy = new OffscreenCanvas(8, 1).getContext("2d");
    copy.drawImage(canvas, 0, 0, 8, 1);
    const pixels = copy.getImageData(0, 0, 8, 1).data;
    return pixels[0] < pixels[28] / 2;
}"""


def go_on(page, heading):
    assert fits_the_screen(page)
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(heading)


def test_first_run_leads_through_home_assistant_to_a_working_gesture(tmp_path, broker, listener, visit):
    tv, vacuum = "media_player.living_room", "vacuum.demo_vacuum_0_ground_floor"
    with ExitStack() as stack:
        home = stack.enter_context(HomeAssistant(tmp_path / "home-assistant", broker.port))
        camera = stack.enter_context(MjpegCamera(fps=10))
        daemon = stack.enter_context(Daemon(tmp_path / "d"))
        page = visit(daemon, viewport=PHONE)

        expect(page.get_by_role("heading", level=1)).to_have_text("Choose and aim the camera")
        click(page, "Network camera…")
        page.get_by_label("Address").fill(camera.url())
        click(page, "Use this camera")
        picture = page.locator("canvas.picture")
        expect(picture).to_be_visible()

        go_on(page, "Check left and right")
        wait_for(lambda: picture.evaluate(DOOR_IS_LEFT))
        page.get_by_label("Swap left and right").check()
        wait_for(lambda: daemon.api.get("/api/settings").json()["camera"]["mirrored"])
        expect(picture).to_be_visible()
        wait_for(lambda: not picture.evaluate(DOOR_IS_LEFT))

        go_on(page, "Connect to the MQTT broker")
        page.get_by_label("Port").fill(str(broker.port))
        page.get_by_label("Name of this camera").fill("Front room")
        click(page, "Save and connect")
        expect(page.get_by_text("Connected to the broker.")).to_be_visible()

        go_on(page, "Let Home Assistant take commands")
        expect(page.get_by_text("Waiting for Home Assistant")).to_be_visible()
        # What Home Assistant's import dialog sends, and then its automation editor with the base topic left alone.
        address = page.get_by_label("Paste this address").input_value()
        found = home.ask("blueprint/import", url=address)
        assert not found["validation_errors"]
        path = f"{found['suggested_filename']}.yaml"
        home.ask("blueprint/save", domain="automation", path=path, yaml=found["raw_data"], source_url=address)
        home.automate("gestures", {"use_blueprint": {"path": path, "input": {"entities": [tv, vacuum]}}})
        expect(page.get_by_text("offers 2 appliances")).to_be_visible()

        go_on(page, "Pick your appliances")
        for name in (home.get(entity, "friendly_name") for entity in (tv, vacuum)):
            click(page, f"Add {name}")
            expect(page.get_by_role("button", name=f"Added {name}")).to_be_visible()

        go_on(page, "Choose their gestures")
        page.get_by_label("Thumb down").uncheck()
        click(page, "Use these gestures")
        expect(page.get_by_label("Three fingers")).to_be_checked()
        click(page, "Use these gestures")
        expect(page.get_by_text("All set")).to_be_visible()
        page.get_by_role("link", name="Finish").click()

        wait_for_bridge(listener, "handcue/front_room")
        daemon.simulate("three")
        daemon.simulate("thumb_up")
        home.wait(vacuum, "cleaning")
        expect(page.locator(".history")).to_contain_text("Done")
        assert [it["command"] for it in saved(daemon)["mappings"] if it["gesture"] == "thumb_down"] == ["dock"]


def test_camera_that_is_plugged_in_later_is_found_by_search_and_shows_its_picture(tmp_path, visit):
    wrapper = [sys.executable, "-m", "tests.rigs.with_webcam", tmp_path]
    with Daemon(tmp_path / "d", wrapper=wrapper) as daemon:
        page = visit(daemon, viewport=PHONE)
        click(page, "Search")
        expect(page.get_by_text("No camera is plugged in.")).to_be_visible()
        daemon.process.send_signal(signal.SIGUSR1)
        wait_for(lambda: daemon.api.get("/api/cameras").json())
        click(page, "Search")
        page.get_by_label("Camera", exact=True).select_option(label="Webcam")
        go_on(page, "Check left and right")
        expect(page.locator("canvas.picture")).to_be_visible()
        assert saved(daemon)["camera"]["source"] == "/dev/v4l/by-id/usb-Webcam-video-index0"


def test_next_saves_the_broker_and_stays_to_show_its_answer(tmp_path, configure, visit):
    with Mosquitto(tmp_path / "mosquitto", users=dict([LOGIN])) as guarded:
        page = visit(configure(), "#setup/3")
        page.get_by_label("Port").fill(str(guarded.port))
        page.get_by_label("User name").fill(LOGIN[0])
        page.get_by_label("Password").fill("wrong")
        page.get_by_role("link", name="Next").click()
        expect(page.locator("form .note.bad").first).to_contain_text("password")
        page.get_by_label("Password").fill(LOGIN[1])
        click(page, "Save and connect")
        expect(page.get_by_text("Connected to the broker.")).to_be_visible()


def test_accepted_gestures_count_even_when_a_later_load_is_slower(configure, visit):
    page, held = visit(configure(devices={"tv": TV}), "#setup/6"), []
    expect(page.get_by_label("Thumb up")).to_be_checked()
    # The edit and its event each cause a load. The first is answered only once the second is under way.
    page.route("**/api/mappings", lambda route: held.append(route))
    click(page, "Use these gestures")
    wait_for(lambda: page.wait_for_timeout(10) or len(held) > 1)
    held[0].continue_()
    page.wait_for_timeout(200)
    for route in held[1:]:
        route.continue_()
    expect(page.get_by_role("heading", level=2)).not_to_have_text("Suggested for tv")
    expect(page.get_by_text("No gesture operates anything yet")).to_be_hidden()


def test_finish_takes_the_ticked_suggestions_of_each_appliance(configure, visit):
    daemon = configure(devices={"tv": TV, "vacuum": VACUUM})
    page = visit(daemon, "#setup/6")
    for gesture in ("One finger", "Three fingers"):
        expect(page.get_by_label(gesture)).to_be_checked()
        page.get_by_role("link", name="Finish").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Live")
    assert {it["device"] for it in saved(daemon)["mappings"]} == {"tv", "vacuum"}


def test_last_step_names_what_is_missing(configure, tmp_path, visit):
    daemon = configure(camera={"source": tmp_path / "unplugged.avi"}, devices={"tv": TV}, mappings=[VOLUME])
    page = visit(daemon, "#setup/6")
    expect(page.get_by_text("No camera gives a picture.")).to_be_visible()
    expect(page.get_by_text("Home Assistant does not answer.")).to_be_visible()
    expect(page.get_by_role("heading", level=2)).to_have_text("Not ready yet")


def test_appliance_added_by_hand_is_listed(configure, visit):
    page = visit(configure(), "#setup/5")
    click(page, "Add one by hand…")
    page.get_by_label("Name").fill("Telly")
    page.get_by_label("Entity").fill(TV["entity_id"])
    click(page, "Save")
    expect(page.get_by_role("listitem").filter(has_text="Telly")).to_contain_text("Added")


def test_older_blueprint_is_named_with_the_way_to_the_newer_one(configure, listener, visit):
    page = visit(configure(name="attic", devices={"tv": TV}, mappings=[VOLUME]))
    listener.publish("handcue/attic/bridge/entities", {"version": 1, "entities": [TV]}, retain=True)
    page.get_by_role("link", name="Import the blueprint").click()
    expect(page.get_by_text("Home Assistant has an older blueprint.")).to_be_visible()


def test_page_over_https_gives_home_assistant_an_address_that_needs_no_trust(tmp_path, visit):
    away = HttpSettings(host="handcue.local")  # only to have the certificate made; the daemon listens on loopback
    server_context(away, tmp_path)
    certificate, key = certificate_files(away, tmp_path)
    with Daemon(tmp_path / "d", http={"certificate": certificate, "key": key}) as daemon:
        daemon.url = daemon.url.replace("http:", "https:")
        address = visit(daemon, "#setup/4", ignore_https_errors=True).get_by_label("Paste this address").input_value()
        assert address.startswith("http://")
        assert "handcue/test" in httpx.get(address, trust_env=False).text


def test_bad_link_leads_to_the_login_which_takes_the_token_or_the_whole_link(daemon, visit):
    page = visit(daemon, "login?token=stale", log_in=False)
    expect(page.get_by_text("That login link is wrong or out of date.")).to_be_visible()
    field = page.get_by_label("Login link or token")
    field.fill("not the token")
    field.press("Enter")
    expect(page.get_by_text("Wrong token.")).to_be_visible()
    field.fill(f" http://handcue.local:8484/login?token={TOKEN} ")
    field.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Live")
