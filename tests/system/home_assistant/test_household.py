"""Feedback, the lock and undo, through the real blueprint."""

import os
import subprocess

import pytest
import yaml

from devices.feedback import KINDS
from tests.rigs.daemon import TOKEN, Daemon
from tests.rigs.recipes import APPLIANCES, recipe
from tests.rigs.support import wait_for

BASE, AC, LIGHT = "handcue/family", "climate.hvac", "light.bed_light"
DEVICES = {"air_conditioner": {"type": "air_conditioner", "entity_id": AC}}
MAPPINGS = [{"gesture": "thumb_up", "device": "air_conditioner", "command": "temperature_up"}]
OWN = [
    {"action": "mqtt.publish", "data": {"topic": "own/{{ kind }}", "payload": "said {{ text }}"}},
    {"if": "{{ feedback.get('reason') == 'hang' }}", "then": [{"delay": 600}]},
]
# Each call of a light or a notify action, as it was made.
CALLS = {
    "mode": "parallel",
    "triggers": [
        {"trigger": "event", "event_type": "call_service", "event_data": {"domain": domain}}
        for domain in ("light", "notify")
    ],
    "actions": [
        {
            "action": "mqtt.publish",
            "data": {
                "topic": "calls/{{ trigger.event.data.service }}",
                "payload": "{{ dict(trigger.event.data.service_data) | to_json }}",
            },
        }
    ],
}


@pytest.fixture(scope="module")
def daemon(house, tmp_path_factory):
    house.home.automate("calls", CALLS)
    channels = {"feedback_light": LIGHT, "feedback_style": "colour", "feedback_notify": "notify.notifier"}
    house.allow("family", [AC], feedback_action=OWN, **channels)
    folder = tmp_path_factory.mktemp("family")
    with Daemon(folder, house.broker.port, name="family", devices=DEVICES, mappings=MAPPINGS) as it:
        house.home.wait_for_daemon("family")
        wait_for(lambda: it.status()["broker"]["bridge"], "the offer")
        yield it
        it.stop()
    for name in ("family", "calls"):
        house.home.call("automation.turn_off", f"automation.{name}")


def set_temperature(house, daemon, degrees):
    command = {"command": "set_temperature", "value": str(degrees)}
    assert daemon.api.post("/api/devices/air_conditioner/commands", json=command).json()["status"] == "done"
    house.home.wait(AC, degrees, "temperature")


def test_each_kind_reaches_the_light_and_the_users_own_action(house, daemon):
    hues = {"wake": 0, "selected": 210, "level": 180, "done": 120, "missed": 35, "confirm": 50, "locked": 280}
    for kind in KINDS:
        seen, hue = len(house.listener.on("calls/+")), {"selected": 210, "level": 180}.get(kind)
        feedback = {"kind": kind, "text": f"a {kind}", "hue": hue, "percent": 70, "awake": True}
        house.listener.publish(f"{BASE}/feedback", feedback)
        assert house.listener.wait(f"own/{kind}").text == f"said a {kind}"
        colour = None if kind == "sleep" else [hues.get(kind, 0), 0 if kind == "wake" else 100]

        def lit(seen=seen, colour=colour):
            calls = [it.json for it in house.listener.on("calls/+")[seen:] if "turn" in it.topic]
            return next((call for call in calls if call.get("hs_color") == colour), None)

        call = wait_for(lit, f"the light to show {kind}")
        assert kind != "level" or call["brightness_pct"] == 70
        house.home.wait(LIGHT, "off" if kind == "sleep" else "on")
    wait_for(lambda: house.home.get(LIGHT, "hs_color")[1] == 0, "the flash to end")


def test_text_stays_text_and_nothing_published_chooses_the_action(house, daemon):
    text = "{{ states('lock.front_door') }}"
    others = {"notify": "lock.unlock", "feedback_light": "light.kitchen_lights", "entity_id": "lock.front_door"}
    for rubbish in ("{", "[1]", {"kind": "lock.unlock", "text": "x"}, {"kind": "done", "text": ["x"]}):
        house.listener.publish(f"{BASE}/feedback", rubbish)
    house.listener.publish(f"{BASE}/feedback", {"kind": "done", "text": text, "hue": text} | others)
    house.listener.wait("own/done", lambda message: message.text == f"said {text}")
    toast = house.listener.wait("calls/send_message", lambda message: message.json["message"] == text)
    assert toast.json["entity_id"] == "notify.notifier"
    assert not [it for it in house.listener.on("calls/+") + house.listener.on("own/#") if "kitchen" in it.text]
    assert not house.listener.on("own/lock.unlock")


def test_a_gesture_is_toasted_with_its_level_and_the_button_undoes_it(house, daemon):
    set_temperature(house, daemon, 20)
    daemon.simulate("thumb_up")
    house.listener.wait("calls/send_message", lambda message: message.json["message"] == "Air conditioner 21°")
    house.home.wait("event.handcue_family_feedback", "temperature_up", "command")
    house.home.call("button.press", "button.handcue_family_undo")
    house.home.wait(AC, 20, "temperature")
    house.home.wait("event.handcue_family_feedback", "Air conditioner 20°", "text")


def test_the_switch_locks_mappings_and_gesture_events_alike(house, daemon):
    set_temperature(house, daemon, 20)
    for action, state, kind, degrees in [("turn_on", "on", "locked", 20), ("turn_off", "off", "done", 21)]:
        house.home.call(f"switch.{action}", "switch.handcue_family_locked")
        house.home.wait("switch.handcue_family_locked", state)
        before = house.home.get("event.handcue_family_gesture")
        daemon.simulate("thumb_up")
        house.home.wait("event.handcue_family_feedback", kind, "event_type")
        assert house.home.get(AC, "temperature") == degrees
        assert (house.home.get("event.handcue_family_gesture") == before) == (kind == "locked")


def test_a_hold_and_its_release_are_events(house, daemon):
    for kind in ("hold", "release"):
        house.listener.publish(f"{BASE}/hold", {"event_type": kind, "gesture": "fist", "seconds": 1})
        house.home.wait("event.handcue_family_hold", kind, "event_type")


def test_the_recipes_for_an_automation_for_two_rooms_and_for_curl(house, daemon, tmp_path):
    in_use, automation = map(yaml.safe_load, recipe("Your own automation"))
    mappings = [{"gesture": "thumb_up", "device": "lamp", "command": "toggle"}]
    with Daemon(
        tmp_path / "d", house.broker.port, name="living_room", mappings=mappings, **in_use, **yaml.safe_load(APPLIANCES)
    ) as lounge:
        house.home.wait_for_daemon("living_room")
        house.home.automate("recipe", automation)
        house.home.call("light.turn_off", "light.kitchen_lights")
        lounge.simulate("wave")
        house.home.wait("light.kitchen_lights", "on")
        assert house.listener.wait("handcue/living_room/feedback").json["kind"] == "done"

        before = daemon.config.read_text()
        env = {
            "PATH": os.environ["PATH"],
            "URL": lounge.url,
            "OTHER_URL": daemon.url,
            "TOKEN": TOKEN,
            "OTHER_TOKEN": TOKEN,
        }
        for title in ("Changing a mapping with curl", "Two rooms"):
            subprocess.run(["sh", "-ec", recipe(title)[0]], env=env, cwd=tmp_path, check=True)
        lounge.stop()
    copied = yaml.safe_load(daemon.config.read_text())
    assert (copied["name"], "recognition" in copied, list(copied["devices"])) == ("family", False, ["tv", "lamp"])
    assert [mapping["command"] for mapping in copied["mappings"]] == ["mute"]
    daemon.api.put("/api/config", content=before).raise_for_status()


def test_an_action_that_hangs_leaves_room_for_commands(house, daemon):
    """Last, since its runs stay until the automation is switched off."""
    for _ in range(120):
        house.listener.client.publish(f"{BASE}/feedback", '{"kind": "level", "text": "x", "reason": "hang"}')
    house.listener.publish(f"{BASE}/feedback", "{}")  # which returns once the broker has them all
    wait_for(lambda: house.home.get("automation.family", "current") >= 20)
    set_temperature(house, daemon, 24)
