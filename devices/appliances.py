"""The appliance types. The blueprint's allow-list, the API's catalogue and the suggestions all come from here.

`needs` holds bits of Home Assistant's MediaPlayerEntityFeature, ClimateEntityFeature and so on.
"""

from dataclasses import replace

from devices.commands import ApplianceType, Command, Level, Value

PERCENT = (0, 100)
BRIGHTNESS_STEP = 10  # percent
SKIP = 30  # seconds

# With the elbow resting, a hand has about two palm lengths each way. A Hue bridge takes ten commands a second.
_VOLUME = Level("volume", "Volume", "", 7.5, 0.12, "volume_up", "volume_down")
_BRIGHTNESS = Level("brightness", "Brightness", "%", 25, 0.12, "brightness_up", "brightness_down", BRIGHTNESS_STEP)
_TEMPERATURE = Level("temperature", "Temperature", "°", 2, None, "temperature_up", "temperature_down")
_SPEED = Level("percentage", "Speed", "%", 25, None, "speed_up", "speed_down", press=25, grain=5)
_POSITION = Level("position", "Position", "%", 25, None, grain=5)
_PLAYBACK = Level("playback", "Playback", " s", SKIP, None, "skip_forward", "skip_back", press=SKIP, grain=5)


def _power(toggle: str, on: int = 0, off: int = 0) -> dict[str, Command]:
    return {
        toggle: Command("Turn on or off", "toggle", "power", needs=on | off),
        "turn_on": Command("Turn on", "turn_on", "power", needs=on),
        "turn_off": Command("Turn off", "turn_off", "power", needs=off),
    }


def _choice(name: str, words: str, action: str, key: str, needs: int = 0) -> dict[str, Command]:
    """The commands for a setting that has a list of options."""
    value = Value(key, f"The {words}, as the appliance spells it")
    return {
        f"next_{name}": Command(f"Next {words}", action, name, {"cycle": 1}, needs),
        f"previous_{name}": Command(f"Previous {words}", action, name, {"cycle": -1}, needs),
        f"set_{name}": Command(f"Choose a {words}", action, name, needs=needs, value=value),
    }


def _percent(description: str, action: str, key: str, level: Level, needs: int = 0, divisor: int = 1) -> Command:
    value = Value(key, "Percent", PERCENT, divisor)
    return Command(description, action, level.title.lower(), needs=needs, value=value, level=level)


def _step(description: str, action: str, control: str, key: str, by: int, needs: int = 0) -> Command:
    return Command(description, action, control, {key: by}, needs, repeatable=True, sized=key)


def _key(description: str, key: str, repeatable: bool = False) -> Command:
    return Command(description, "send_command", key, {"command": key}, repeatable=repeatable)


_PLAYER = {
    **_power("power", on=128, off=256),
    "volume_up": Command("Volume up", "volume_up", "volume", needs=4 | 1024, repeatable=True),
    "volume_down": Command("Volume down", "volume_down", "volume", needs=4 | 1024, repeatable=True),
    "set_volume": _percent("Set the volume", "volume_set", "volume_level", _VOLUME, needs=4, divisor=100),
    "mute": Command("Mute or unmute", "volume_mute", "mute", {"flip": True}, needs=8),
    "play_pause": Command("Play or pause", "media_play_pause", "playback", needs=1 | 16384),
    "play": Command("Play", "media_play", "playback", needs=16384),
    "pause": Command("Pause", "media_pause", "playback", needs=1),
    "stop": Command("Stop", "media_stop", "playback", needs=4096),
    "next_track": Command("Next track", "media_next_track", "track", needs=32),
    "previous_track": Command("Previous track", "media_previous_track", "track", needs=16),
    "skip_forward": _step("Skip forward", "media_seek", "seek", "step", SKIP, needs=2),
    "skip_back": _step("Skip back", "media_seek", "seek", "step", -SKIP, needs=2),
    "seek": Command(
        "Go to a time",
        "media_seek",
        "seek",
        needs=2,
        value=Value("seek_position", "Seconds from the start", (0, 86_400)),
        level=_PLAYBACK,
    ),
    # Home Assistant has no channel action. Many sets take these two as channel keys; `televisions` has the others.
    "channel_up": Command("Next channel", "media_next_track", "track", needs=32),
    "channel_down": Command("Previous channel", "media_previous_track", "track", needs=16),
    **_choice("source", "source", "select_source", "source", needs=2048),
}
_MENU = {
    **{arrow: _key(arrow.title(), arrow, repeatable=True) for arrow in ("up", "down", "left", "right")},
    "ok": _key("OK", "ok"),
    "back": _key("Back", "back"),
    "home": _key("Home", "home"),
}
_CHANNEL = Command(
    "Go to a favourite channel",
    "play_media",
    "source",
    {"media_content_type": "channel"},
    needs=512,
    value=Value("media_content_id", "The channel's number, or on some sets its name"),
)
_APP = Value("media_content_id", "The app's name or id, as Home Assistant has it for this set")

# A suggested gesture means the same on every appliance: thumbs switch on and off, `ok` pauses, `rock` goes to the next.
_THUMBS = {"thumb_up": "turn_on", "thumb_down": "turn_off"}
_PLAYER_GESTURES = {"drag_vertical": "set_volume", "drag_horizontal": "seek", "ok": "play_pause", "call": "mute"}
_PAD = {f"pad_{key}": key for key in ("up", "down", "left", "right", "ok", "back")}

TYPES = {
    "tv": ApplianceType(
        ("media_player",),
        {
            **_PLAYER,
            "set_channel": _CHANNEL,
            "launch_app": replace(
                _CHANNEL, description="Open an app", data={"media_content_type": "app"}, needs=512 | 2048, value=_APP
            ),
            **_MENU,
        },
        selector="one",
        when_selected=_PLAYER_GESTURES | _THUMBS | {"rock": "channel_up"} | _PAD,
        always=_PAD,
        at_wake=True,
    ),
    "radio": ApplianceType(
        ("media_player",), _PLAYER, when_selected=_PLAYER_GESTURES | _THUMBS | {"rock": "next_track"}, at_wake=True
    ),
    "air_conditioner": ApplianceType(
        ("climate",),
        {
            **_power("power", on=256, off=128),
            "temperature_up": _step("One degree warmer", "set_temperature", "temperature", "step", 1, needs=1 | 2),
            "temperature_down": _step("One degree cooler", "set_temperature", "temperature", "step", -1, needs=1 | 2),
            "set_temperature": Command(
                "Set the temperature",
                "set_temperature",
                "temperature",
                needs=1,
                value=Value("temperature", "Degrees, in the unit that the thermostat shows", (0, 110)),
                level=_TEMPERATURE,
            ),
            **_choice("mode", "mode", "set_hvac_mode", "hvac_mode"),
            **_choice("fan_speed", "fan speed", "set_fan_mode", "fan_mode", needs=8),
        },
        selector="two",
        when_selected={"drag_vertical": "set_temperature", **_THUMBS, "rock": "next_mode"},
    ),
    "vacuum": ApplianceType(
        ("vacuum",),
        {
            "start": Command("Start cleaning", "start", "run", needs=8192),
            "pause": Command("Pause", "pause", "run", needs=4),
            "stop": Command("Stop", "stop", "run", needs=8),
            "dock": Command("Return to the dock", "return_to_base", "run", needs=16),
            "locate": Command("Play a sound", "locate", "locate", needs=512),
            **_choice("fan_speed", "suction level", "set_fan_speed", "fan_speed", needs=32),
        },
        selector="three",
        when_selected={"thumb_up": "start", "thumb_down": "dock", "ok": "pause"},
    ),
    "light": ApplianceType(
        ("light",),
        {
            **_power("toggle"),
            "brightness_up": _step("Brighter", "turn_on", "brightness", "brightness_step_pct", BRIGHTNESS_STEP),
            "brightness_down": _step("Dimmer", "turn_on", "brightness", "brightness_step_pct", -BRIGHTNESS_STEP),
            "set_brightness": _percent("Set the brightness", "turn_on", "brightness_pct", _BRIGHTNESS),
        },
        selector="four",
        when_selected={"drag_vertical": "set_brightness", **_THUMBS},
    ),
    "fan": ApplianceType(
        ("fan",),
        {
            **_power("toggle", on=32, off=16),
            "speed_up": Command("Faster", "increase_speed", "speed", needs=1, repeatable=True),
            "speed_down": Command("Slower", "decrease_speed", "speed", needs=1, repeatable=True),
            "set_speed": _percent("Set the speed", "set_percentage", "percentage", _SPEED, needs=1),
            "oscillate": Command("Start or stop swinging", "oscillate", "oscillation", {"flip": True}, needs=2),
        },
        when_selected={"drag_vertical": "set_speed", **_THUMBS},
    ),
    "cover": ApplianceType(
        ("cover",),
        {
            "open": Command("Open", "open_cover", "position", needs=1),
            "close": Command("Close", "close_cover", "position", needs=2),
            "stop": Command("Stop", "stop_cover", "position", needs=8),
            "toggle": Command("Open or close", "toggle", "position", needs=1 | 2),
            "set_position": _percent("Open part of the way", "set_cover_position", "position", _POSITION, needs=4),
        },
        when_selected={"drag_vertical": "set_position", "thumb_up": "open", "thumb_down": "close", "ok": "stop"},
    ),
    "switch": ApplianceType(("switch", "input_boolean"), _power("toggle"), when_selected=_THUMBS),
    "button": ApplianceType(
        ("button", "input_button"), {"press": Command("Press", "press", "press")}, when_selected={"thumb_up": "press"}
    ),
    "scene": ApplianceType(
        ("scene",), {"activate": Command("Activate", "turn_on", "run")}, when_selected={"thumb_up": "activate"}
    ),
    "script": ApplianceType(
        ("script",), {"run": Command("Run", "turn_on", "run"), "stop": Command("Stop", "turn_off", "run")}
    ),
    "remote": ApplianceType(
        ("remote",),
        {
            **_power("power"),
            **_MENU,
            "channel_up": _key("Next channel", "channel_up"),
            "channel_down": _key("Previous channel", "channel_down"),
            "key": Command(
                "Any other key", "send_command", "key", value=Value("command", "The key, as the remote names it")
            ),
        },
        when_selected=_THUMBS | {"rock": "channel_up"} | _PAD,
        always=_PAD,
    ),
}
