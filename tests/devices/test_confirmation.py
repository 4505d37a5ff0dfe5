import pytest

from devices.effects import ConfirmationAsked
from devices.suggestions import suggest
from tests.rigs.controller import Room, commands, mapping, only

RELAY = {"type": "switch", "entity_id": "switch.relay"}


def room_with(device, name="thing", **options):
    command = {"cover": "open", "switch": "turn_on", "button": "press", "scene": "activate"}[device["type"]]
    return Room(mapping("rock", name, command), devices={name: device}, **options)


def entity(entity_id):
    return {"type": entity_id.partition(".")[0], "entity_id": entity_id}


def is_asked(room):
    return bool(only(ConfirmationAsked, room.gesture("rock")))


@pytest.mark.parametrize(
    "entity_id",
    [
        "switch.frontdoor",
        "button.nuki_unlatch",
        "button.unlock",
        "switch.front_lock",
        "switch.garagentor",
        "button.open_door",
        "switch.maindoor",
        "switch.sidegate2",
        "switch.hoftor",
        "button.haustur_offnen",
        "button.turoffner",
        "switch.portail",
        "switch.voordeur",
        "switch.porte_entree",
        "switch.cancello",
        "button.puerta",
        "scene.open_garage",
        "switch.electric_strike",
        "switch.garage_door_and_light",
        "switch.lights_garage_door",
        "switch.outdoor_gate",
        "cover.tor",
        "cover.rollo",
    ],
)
def test_a_door_is_guarded_and_gets_no_suggestion(entity_id):
    room = room_with(entity(entity_id))
    assert is_asked(room)
    assert suggest("thing", room.devices, []) == []


@pytest.mark.parametrize(
    "entity_id",
    [
        "switch.garage_light",
        "switch.garage_ceiling_lights",
        "switch.front_door_lamp",
        "switch.garagenlicht",
        "switch.outdoor_socket",
        "switch.indoor_fan",
        "switch.block_heater",
        "switch.clock",
        "switch.monitor",
        "button.gateway_restart",
        "switch.irrigate_lawn",
        "button.doorbell",
        "switch.plug_child_lock",
        "scene.film",
        "cover.bedroom_curtains",
    ],
)
def test_an_everyday_switch_is_not(entity_id):
    assert not is_asked(room_with(entity(entity_id)))


@pytest.mark.parametrize("name", ["garage door", "Haustür", "FrontGate", "Ворота"])
def test_a_light_in_one_name_does_not_cancel_a_door_in_another(name):
    assert is_asked(room_with(entity("switch.hall_lights_relay_2"), name))


@pytest.mark.parametrize(
    ("device", "offered", "guarded"),
    [
        (entity("cover.window_side"), {"device_class": "gate"}, True),
        (entity("cover.patio_door"), {"device_class": "blind"}, False),
        (entity("cover.garage"), {"device_class": "shutter"}, True),
        (entity("cover.kitchen"), {"device_class": "shutter"}, False),
        (entity("cover.rollo") | {"confirm": False}, None, False),
        (RELAY, {"beside": "lock"}, True),
        (RELAY, {"name": "Gate"}, True),
        (RELAY | {"confirm": True}, {}, True),
        (RELAY | {"confirm": False}, {"beside": "door"}, False),
        (entity("scene.home"), {"members": ["switch.lamp", "switch.gate"]}, True),
        ({"type": "cover", "zigbee2mqtt": {"name": "Garage shutter"}}, None, True),
        ({"type": "switch", "zigbee2mqtt": {"name": "FrontGate"}}, None, True),
        ({"type": "button", "mqtt": {"press": {"topic": "a/set", "payload": "UNLOCK"}}}, None, True),
    ],
)
def test_what_else_counts(device, offered, guarded):
    room = room_with(device)
    if offered is not None:
        room.offer({"entity_id": device["entity_id"], **offered})
    assert is_asked(room) == guarded


def test_a_guard_outlasts_a_rename_and_a_restart_until_the_user_says_no():
    room = room_with(RELAY, "Garage door")
    room.configure({"Shed": RELAY}, [mapping("rock", "Shed", "turn_on")])
    assert is_asked(room)
    assert is_asked(room_with(RELAY, "Shed", doors=room.controller.doors))
    room.configure({"Shed": RELAY | {"confirm": False}})
    room.configure({"Shed": RELAY}, [mapping("rock", "Shed", "turn_on")])
    assert not is_asked(room)


def test_a_guard_outlasts_what_home_assistant_said():
    room = room_with(RELAY)
    room.offer({"entity_id": "switch.relay", "name": "Garage door"})
    room.offer({"entity_id": "switch.relay", "name": "Shed"})
    assert is_asked(room)


def test_a_guard_stays_with_the_appliance_and_not_with_the_name():
    room = room_with(entity("switch.gate"))
    room.configure({"thing": RELAY}, room.mappings)
    assert not is_asked(room)


def test_a_relays_stop_is_guarded_like_its_other_commands():
    gate = {"type": "button", "mqtt": {"stop": {"topic": "relay/pulse"}}}
    assert is_asked(Room(mapping("rock", "gate", "stop"), devices={"gate": gate}))


def test_a_guess_that_a_relay_is_a_door_makes_no_config_invalid():
    devices = {"latch": RELAY, "night": {"type": "script", "entity_id": "script.night"}}
    room = Room(
        mapping("rock", "latch", "turn_on"), mapping("rock", "night", "run", confirm_with="ok"), devices=devices
    )
    assert not commands(room.gesture("rock"))
    assert len(commands(room.gesture("ok"))) == 2
