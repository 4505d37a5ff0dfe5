"""One `tv`, with its keys and apps, as each integration takes them."""

import pytest

from devices.blueprint import permitted_actions
from devices.effects import Result
from tests.rigs.controller import Room, commands, only

TV, REMOTE = "media_player.tv", "remote.tv"
APP = {"media_content_type": "app", "media_content_id": "x"}


def sent(integration, command, value=None, blueprint=3, paired=True, **options):
    room = Room(devices={"tv": {"type": "tv", "entity_id": TV, **options}})
    entities = [TV, REMOTE] if paired else [TV]
    room.offer(*({"entity_id": it, "integration": integration, "device": "d"} for it in entities), blueprint=blueprint)
    effects = room.send("tv", command, value)
    return [(it["action"], it["entity_id"], it["data"]) for it in commands(effects)] or only(Result, effects)[0].detail


@pytest.mark.parametrize(
    ("integration", "command", "value", "action", "entity", "data"),
    [
        ("androidtv_remote", "ok", None, "remote.send_command", REMOTE, {"command": "DPAD_CENTER", "delay_secs": 0}),
        ("webostv", "ok", None, "webostv.button", TV, {"button": "ENTER"}),
        ("kodi", "back", None, "kodi.call_method", TV, {"method": "Input.Back"}),
        ("webostv", "launch_app", "x", "media_player.select_source", TV, {"source": "x"}),
        ("roku", "launch_app", "x", "media_player.play_media", TV, APP),
        ("kodi", "launch_app", "x", "kodi.call_method", TV, {"method": "Addons.ExecuteAddon", "addonid": "x"}),
        ("roku", "set_channel", "x", "media_player.play_media", TV, APP | {"media_content_type": "channel"}),
        ("kodi", "seek", "90", "media_player.media_seek", TV, {"seek_position": 90}),
    ],
)
def test_each_command_goes_where_the_integration_takes_it(integration, command, value, action, entity, data):
    assert sent(integration, command, value) == [(action, entity, data)]
    assert data.keys() <= permitted_actions()[action][0]


def test_the_first_blueprint_gets_keys_that_it_takes_and_nothing_that_it_does_not():
    assert sent("roku", "up", blueprint=1, remote=REMOTE) == [("remote.send_command", REMOTE, {"command": "up"})]
    assert "import it again" in sent("webostv", "up", blueprint=1)
    assert "import it again" in sent("kodi", "skip_forward", blueprint=1)


def test_without_a_remote_it_says_what_the_keys_need():
    assert "need a remote entity" in sent("roku", "up", paired=False)
