"""How each of Home Assistant's television integrations takes keys, channels and apps."""

import json
from dataclasses import dataclass

from devices.offer import Offer, Offered

ARROWS = ("up", "down", "left", "right")

# Where an integration has other names for the keys than ours.
_KEYS = {
    "androidtv_remote": {arrow: f"DPAD_{arrow.upper()}" for arrow in ARROWS}
    | {key: key.upper() for key in ("back", "home", "channel_up", "channel_down")}
    | {"ok": "DPAD_CENTER"},
    "samsungtv": {key: f"KEY_{key.upper()}" for key in (*ARROWS, "home")}
    | {"ok": "KEY_ENTER", "back": "KEY_RETURN", "channel_up": "KEY_CHUP", "channel_down": "KEY_CHDOWN"},
    "apple_tv": {"ok": "select", "back": "menu"},
    "roku": {"ok": "select"},
    "braviatv": {key: key.title() for key in (*ARROWS, "home")} | {"ok": "Confirm", "back": "Return"},
    "webostv": {key: key.upper() for key in (*ARROWS, "back", "home")} | {"ok": "ENTER"},
    "kodi": {key: f"Input.{key.title()}" for key in (*ARROWS, "back", "home")} | {"ok": "Input.Select"},
}
# These have no remote entity. Their player takes keys through an action of their own, under that data key.
_OWN_KEYS = {"webostv": ("webostv.button", "button"), "kodi": ("kodi.call_method", "method")}
# Integrations on which the next track skips or winds forward. The first have channel keys on their remote entity.
_CHANNELS_BY_REMOTE = ("androidtv_remote", "apple_tv", "roku")
_NO_CHANNELS = ("androidtv", "cast", "lg_netcast", "panasonic_viera")
_APPS_AS_SOURCES = ("webostv", "androidtv")
_KODI_LAUNCH = "Addons.ExecuteAddon"

# For the blueprint's allow-list: the only values of the key that says what such an action does. Kodi's can do anything.
OWN_ACTIONS = {
    "webostv.button": {"button": list(_KEYS["webostv"].values())},
    "kodi.call_method": {"method": [*_KEYS["kodi"].values(), _KODI_LAUNCH]},
}


@dataclass(frozen=True, slots=True)
class Call:
    action: str
    entity_id: str
    data: dict[str, object]


def key_name(entity: Offered, key: str) -> str:
    return _KEYS.get(entity.integration or "", {}).get(key, key)


def own_key(player: Offered, key: str) -> Call | None:
    if not (own := _OWN_KEYS.get(player.integration or "")):
        return None
    return Call(own[0], player.entity_id, {own[1]: key_name(player, key)})


def has_channels_on_remote(player: Offered) -> bool:
    return player.integration in _CHANNELS_BY_REMOTE


def why_no_key(player: Offered, key: str, remote: Offered | None, offer: Offer | None) -> str | None:
    """`key` is a menu key, or one of a channel's two."""
    channel = key.startswith("channel_")
    if channel and player.integration in _NO_CHANNELS:
        return f"Home Assistant's {player.integration} integration has no channel keys"
    if remote or (not has_channels_on_remote(player) if channel else player.integration in _OWN_KEYS):
        return None
    also = "import the blueprint again, and " if offer and offer.outdated else ""
    if channel:
        return f"its channel keys are on its remote entity: {also}pick that in the handcue automation too"
    return f"its menu keys need a remote entity: {also}pick one in the handcue automation, and name it as its remote"


def launch(player: Offered, app: str) -> Call:
    if player.integration in _APPS_AS_SOURCES:
        return Call("media_player.select_source", player.entity_id, {"source": app})
    if player.integration == "kodi":
        return Call("kodi.call_method", player.entity_id, {"method": _KODI_LAUNCH, "addonid": app})
    kind, content = ("cast", json.dumps({"app_id": app})) if player.integration == "cast" else ("app", app)
    return Call("media_player.play_media", player.entity_id, {"media_content_type": kind, "media_content_id": content})
