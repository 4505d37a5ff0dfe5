import pytest

from devices.catalogue import describe_device
from tests.rigs.controller import Room, actions, commands, statuses

PLAYER = {"entity_id": "media_player.living_room", "device": "a"}


@pytest.mark.parametrize(
    ("integration", "key"), [("demo", "ok"), ("androidtv_remote", "DPAD_CENTER"), ("roku", "select")]
)
def test_a_remote_gets_the_key_names_of_its_integration(integration, key):
    room = Room(devices={"stick": {"type": "remote", "entity_id": "remote.stick", "remote_device": "tv"}})
    room.offer({"entity_id": "remote.stick", "integration": integration})
    assert commands(room.send("stick", "ok"))[0]["data"] == {"command": key, "device": "tv", "delay_secs": 0}


@pytest.mark.parametrize(
    ("integration", "key"), [("roku", "channel_up"), ("androidtv_remote", "CHANNEL_UP"), ("apple_tv", "channel_up")]
)
def test_where_the_next_track_is_not_a_channel_the_players_own_remote_is_used(integration, key):
    room, same = Room(), {"integration": integration}
    room.offer(
        PLAYER | same, {"entity_id": "remote.b", "device": "b"} | same, {"entity_id": "remote.a", "device": "a"} | same
    )
    (command,) = commands(room.send("tv", "channel_up"))
    assert (command["action"], command["entity_id"], command["data"]) == (
        "remote.send_command",
        "remote.a",
        {"command": key, "delay_secs": 0},
    )


@pytest.mark.parametrize("integration", ["roku", "androidtv_remote", "apple_tv", "androidtv", "cast"])
def test_without_that_remote_the_channel_is_not_sent_and_the_track_is(integration):
    room = Room()
    room.offer(PLAYER | {"integration": integration})
    effects = room.send("tv", "channel_down")
    assert (statuses(effects), commands(effects)) == (["not_sent"], [])
    described = describe_device("tv", room.devices["tv"], room.controller.offer)
    unsupported = {it.name for it in described.commands if not it.supported}
    assert unsupported & {"channel_up", "channel_down", "next_track"} == {"channel_up", "channel_down"}
    assert actions(room.send("tv", "next_track")) == ["media_player.media_next_track"]


def test_a_samsung_takes_the_next_track_as_its_channel_key():
    room = Room()
    room.offer(PLAYER | {"integration": "samsungtv"})
    assert actions(room.send("tv", "channel_up")) == ["media_player.media_next_track"]
