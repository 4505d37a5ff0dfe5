"""The appliance types. The blueprint's allow-list, the API's catalogue and the suggestions all come from here.

`needs` holds bits of Home Assistant's MediaPlayerEntityFeature, ClimateEntityFeature and so on.
"""

from devices.commands import ApplianceType, Command, Value

PERCENT = (0, 100)
BRIGHTNESS_STEP = 10  # percent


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


def _percent(description: str, action: str, control: str, key: str, needs: int = 0, divisor: int = 1) -> Command:
    return Command(description, action, control, needs=needs, value=Value(key, "Percent", PERCENT, divisor))


def _key(description: str, key: str, repeatable: bool = False) -> Command:
    return Command(description, "send_command", key, {"command": key}, repeatable=repeatable)


_PLAYER = {
    **_power("power", on=128, off=256),
    "volume_up": Command("Volume up", "volume_up", "volume", needs=4 | 1024, repeatable=True),
    "volume_down": Command("Volume down", "volume_down", "volume", needs=4 | 1024, repeatable=True),
    "set_volume": _percent("Set the volume", "volume_set", "volume", "volume_level", needs=4, divisor=100),
    "mute": Command("Mute or unmute", "volume_mute", "mute", {"flip": True}, needs=8),
    "play_pause": Command("Play or pause", "media_play_pause", "playback", needs=1 | 16384),
    "play": Command("Play", "media_play", "playback", needs=16384),
    "pause": Command("Pause", "media_pause", "playback", needs=1),
    "stop": Command("Stop", "media_stop", "playback", needs=4096),
    "next_track": Command("Next track", "media_next_track", "track", needs=32),
    "previous_track": Command("Previous track", "media_previous_track", "track", needs=16),
    # Home Assistant has no channel action. Many televisions take these two as channel keys; `bridge` has the others.
    "channel_up": Command("Next channel", "media_next_track", "track", needs=32),
    "channel_down": Command("Previous channel", "media_previous_track", "track", needs=16),
    **_choice("source", "source", "select_source", "source", needs=2048),
}
_PLAYER_GESTURES = {"swipe_up": "volume_up", "swipe_down": "volume_down", "push": "power", "fist": "mute"}
_VOLUME_GESTURES = {"thumb_up": "volume_up", "thumb_down": "volume_down"}

TYPES = {
    "tv": ApplianceType(
        ("media_player",),
        _PLAYER,
        selector="one",
        when_selected=_PLAYER_GESTURES | {"swipe_right": "channel_up", "swipe_left": "channel_down"},
        always=_VOLUME_GESTURES,
    ),
    "radio": ApplianceType(
        ("media_player",),
        _PLAYER,
        when_selected=_PLAYER_GESTURES | {"swipe_right": "next_track", "swipe_left": "previous_track"},
        always=_VOLUME_GESTURES,
    ),
    "air_conditioner": ApplianceType(
        ("climate",),
        {
            **_power("power", on=256, off=128),
            "temperature_up": Command(
                "One degree warmer", "set_temperature", "temperature", {"step": 1}, 1 | 2, repeatable=True
            ),
            "temperature_down": Command(
                "One degree cooler", "set_temperature", "temperature", {"step": -1}, 1 | 2, repeatable=True
            ),
            "set_temperature": Command(
                "Set the temperature",
                "set_temperature",
                "temperature",
                needs=1,
                value=Value("temperature", "Degrees, in the unit that the thermostat shows", (0, 110)),
            ),
            **_choice("mode", "mode", "set_hvac_mode", "hvac_mode"),
            **_choice("fan_speed", "fan speed", "set_fan_mode", "fan_mode", needs=8),
        },
        selector="two",
        when_selected={
            "swipe_up": "temperature_up",
            "swipe_down": "temperature_down",
            "swipe_right": "next_mode",
            "swipe_left": "next_fan_speed",
            "push": "power",
        },
        always={"circle_cw": "temperature_up", "circle_ccw": "temperature_down"},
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
        when_selected={"swipe_up": "start", "swipe_down": "dock", "push": "pause"},
        always={"ok": "start"},
    ),
    "light": ApplianceType(
        ("light",),
        {
            **_power("toggle"),
            "brightness_up": Command(
                "Brighter", "turn_on", "brightness", {"brightness_step_pct": BRIGHTNESS_STEP}, repeatable=True
            ),
            "brightness_down": Command(
                "Dimmer", "turn_on", "brightness", {"brightness_step_pct": -BRIGHTNESS_STEP}, repeatable=True
            ),
            "set_brightness": _percent("Set the brightness", "turn_on", "brightness", "brightness_pct"),
        },
        selector="four",
        when_selected={
            "swipe_up": "brightness_up",
            "swipe_down": "brightness_down",
            "circle_cw": "brightness_up",
            "circle_ccw": "brightness_down",
            "push": "toggle",
        },
    ),
    "fan": ApplianceType(
        ("fan",),
        {
            **_power("toggle", on=32, off=16),
            "speed_up": Command("Faster", "increase_speed", "speed", needs=1, repeatable=True),
            "speed_down": Command("Slower", "decrease_speed", "speed", needs=1, repeatable=True),
            "set_speed": _percent("Set the speed", "set_percentage", "speed", "percentage", needs=1),
            "oscillate": Command("Start or stop swinging", "oscillate", "oscillation", {"flip": True}, needs=2),
        },
        when_selected={"swipe_up": "speed_up", "swipe_down": "speed_down", "push": "toggle"},
    ),
    "cover": ApplianceType(
        ("cover",),
        {
            "open": Command("Open", "open_cover", "position", needs=1),
            "close": Command("Close", "close_cover", "position", needs=2),
            "stop": Command("Stop", "stop_cover", "position", needs=8),
            "toggle": Command("Open or close", "toggle", "position", needs=1 | 2),
            "set_position": _percent("Open part of the way", "set_cover_position", "position", "position", needs=4),
        },
        when_selected={"swipe_up": "open", "swipe_down": "close", "push": "stop"},
    ),
    "switch": ApplianceType(
        ("switch", "input_boolean"),
        _power("toggle"),
        when_selected={"swipe_up": "turn_on", "swipe_down": "turn_off", "push": "toggle"},
    ),
    "button": ApplianceType(
        ("button", "input_button"), {"press": Command("Press", "press", "press")}, when_selected={"push": "press"}
    ),
    "scene": ApplianceType(
        ("scene",), {"activate": Command("Activate", "turn_on", "run")}, when_selected={"push": "activate"}
    ),
    "script": ApplianceType(
        ("script",), {"run": Command("Run", "turn_on", "run"), "stop": Command("Stop", "turn_off", "run")}
    ),
    "remote": ApplianceType(
        ("remote",),
        {
            **_power("power"),
            **{arrow: _key(arrow.title(), arrow, repeatable=True) for arrow in ("up", "down", "left", "right")},
            "ok": _key("OK", "ok"),
            "back": _key("Back", "back"),
            "home": _key("Home", "home"),
            "channel_up": _key("Next channel", "channel_up"),
            "channel_down": _key("Previous channel", "channel_down"),
            "key": Command(
                "Any other key", "send_command", "key", value=Value("command", "The key, as the remote names it")
            ),
        },
        when_selected={
            "swipe_up": "up",
            "swipe_down": "down",
            "swipe_left": "left",
            "swipe_right": "right",
            "push": "ok",
            "pull": "back",
            "fist": "home",
        },
    ),
}
