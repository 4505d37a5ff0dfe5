import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from devices.appliances import TYPES
from devices.catalogue import describe_device
from devices.errors import MappingError
from devices.models import Device
from devices.offer import Offer
from devices.rules import check_mappings
from devices.suggestions import suggest
from pipelines.core.vocabulary import GESTURES, STEERING
from tests.rigs.controller import DEVICES, devices_of, mapping

BLASTER = {"type": "air_conditioner", "tasmota_ac": {"topic": "ir", "vendor": "GREE"}}
HOME = devices_of(DEVICES | {"blaster": BLASTER, "robot": {"type": "vacuum", "valetudo": {"identifier": "r"}}})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"type": "televison", "entity_id": "media_player.a"}, "unknown type 'televison'; did you mean"),
        ({"type": "climate", "entity_id": "climate.a"}, "did you mean 'air_conditioner'"),
        ({"type": "tv", "entity_id": "light.a"}, "needs a media_player entity, not light.a; did you mean type 'light'"),
        ({"type": "tv", "entity_id": "Living room"}, "not an entity id"),
        ({"type": "switch", "entity_id": "lock.front_door"}, "never operate locks"),
        ({"type": "switch", "entity_id": "Alarm_Control_Panel.home"}, "never operate locks or alarms"),
        ({"type": "lock", "zigbee2mqtt": {"name": "door"}}, "never operate locks"),
        ({"type": "tv"}, "say how the device is reached"),
        ({"type": "light", "entity_id": "light.a", "zigbee2mqtt": {"name": "a"}}, "entity_id and zigbee2mqtt"),
        ({"type": "tv", "valetudo": {"identifier": "a"}}, "valetudo cannot operate type 'tv', only vacuum"),
        ({"type": "light", "zigbee2mqtt": {"name": "lamp #2"}}, "a topic cannot"),
        ({"type": "button", "mqtt": {"press": {"topic": "$SYS/x"}}}, "a topic cannot"),
        ({"type": "button", "mqtt": {"press": {"topic": "a", "payload": "x" * 20_000}}}, "at most 16384 bytes"),
        ({"type": "button", "mqtt": {"Select": {"topic": "a"}}}, "give yours another name"),
        ({"type": "button", "mqtt": {"Press": {"topic": "a"}, "press": {"topic": "b"}}}, "the same name"),
        ({"type": "air_conditioner", "tasmota_ac": BLASTER["tasmota_ac"] | {"min_temperature": 40}}, "above max"),
    ],
)
def test_a_wrong_device_is_refused_with_the_cause(settings, message):
    with pytest.raises(ValidationError, match=message):
        Device(**settings)


@pytest.mark.parametrize(
    ("wrong", "field", "message"),
    [
        (mapping("ok", "vacum", "start"), "device", "unknown device 'vacum'; did you mean 'vacuum'"),
        (mapping("ok", "tv", "volume_upp"), "command", "did you mean 'volume_up'"),
        (mapping("ok", "tv", "set_source"), "value", "needs a value"),
        (mapping("ok", "tv", "mute", value="yes"), "value", "takes no value"),
        (mapping("ok", "tv", "set_volume", value="130"), "value", "from 0 to 100"),
        (mapping("ok", "tv", "set_volume", value="nan"), "value", "from 0 to 100"),
        (mapping("ok", "blaster", "set_mode", value="col"), "value", "did you mean 'cool'"),
        (mapping("ok", "blaster", "set_temperature", value=72), "value", "16 to 30"),
        (mapping("ok", "robot", "set_fan_speed", value="trubo"), "value", "did you mean 'turbo'"),
        (mapping("ok", "tv", "power", repeat=True), "repeat", "'power' cannot repeat"),
        (mapping("ok", "tv", "volume_up", repeat=True, confirm=True), "repeat", "cannot repeat"),
        (mapping("ok", "tv", "power", confirm_with="ok"), "confirm_with", "cannot confirm itself"),
        (mapping("ok", "tv", "select", when_selected=True), "when_selected", "cannot have when_selected"),
    ],
)
def test_a_wrong_mapping_is_refused_with_its_place_and_the_nearest_choice(wrong, field, message):
    with pytest.raises(MappingError, match=message) as caught:
        check_mappings(HOME, [mapping("wave", "tv", "mute"), wrong])
    assert (caught.value.index, caught.value.field) == (1, field)


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        (mapping("ok", "tv", "mute"), mapping("ok", "tv", "Mute"), "ok already sends mute to tv"),
        (mapping("ok", "tv", "volume_up"), mapping("ok", "tv", "volume down"), "volume_down would contradict"),
        (mapping("ok", "vacuum", "start"), mapping("ok", "vacuum", "dock"), "dock would contradict"),
        (mapping("one", "tv", "select"), mapping("one", "ac", "select"), "one already selects tv"),
        (mapping("one", "tv", "select"), mapping("one", "ac", "power", when_selected=True), "one selects tv"),
        (mapping("ok", "garage", "open"), mapping("ok", "goodnight", "run", confirm_with="wave"), "with thumb_up"),
    ],
)
def test_conflicts_are_refused_with_the_reason_in_either_order(first, second, reason):
    with pytest.raises(MappingError, match=f"conflict: .*{reason}"):
        check_mappings(HOME, [first, second])
    with pytest.raises(MappingError, match="conflict"):
        check_mappings(HOME, [second, first])


@given(st.lists(st.sampled_from(list(TYPES)), max_size=9), st.lists(st.sampled_from(list(GESTURES)), unique=True))
def test_suggestions_are_valid_and_give_no_gesture_a_second_meaning(types, taken):
    devices = {
        f"d{n}": Device(type=name, entity_id=f"{TYPES[name].domains[0]}.blind{n}") for n, name in enumerate(types)
    }
    devices["own"] = HOME["tv"]
    mappings = [mapping(gesture, "own", "mute") for gesture in taken]
    for name in devices:
        mappings += suggest(name, devices, mappings)
        assert suggest(name, devices, mappings) == []
    check_mappings(devices, mappings)
    meanings = [(it.gesture, it.when_selected and it.device) for it in mappings]
    assert len(set(meanings)) == len(meanings)
    assert {it.gesture for it in mappings} <= {*GESTURES, *STEERING}


@pytest.mark.parametrize("type_name", sorted(set(TYPES) - {"script"}))
def test_every_type_but_scripts_has_suggestions(type_name):
    device = Device(type=type_name, entity_id=f"{TYPES[type_name].domains[0]}.window")
    assert len(suggest("new", {"new": device}, [])) >= 2


@pytest.mark.parametrize("name", ["garage", "goodnight"])
@pytest.mark.parametrize("confirm", [None, False])
def test_doors_and_scripts_are_never_suggested(name, confirm):
    assert suggest(name, {name: Device(**DEVICES[name], confirm=confirm)}, []) == []


def test_what_the_entity_cannot_do_is_marked_and_not_suggested():
    offer = Offer(version=1, entities=[{"entity_id": "media_player.living_room", "features": 4}])
    assert {it.command for it in suggest("tv", HOME, [], offer)} == {"select", "set_volume"}
    supported = {command.name for command in describe_device("tv", HOME["tv"], offer).commands if command.supported}
    assert supported == {"select", "volume_up", "volume_down", "set_volume"}
    assert [describe_device(name, HOME[name], offer).allowed for name in ("tv", "ac", "robot")] == [True, False, None]
