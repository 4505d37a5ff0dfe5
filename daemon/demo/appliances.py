"""A television, an air conditioner and a vacuum that exist only as state. They take Home Assistant's actions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

Data = dict[str, Any]

FILMS = ("Dunes", "Harbour", "Orbit", "Meadow", "Summit", "Lagoon", "Canyon", "Glacier")
COLUMNS = 4  # of the menu


class UnsupportedError(Exception):
    pass


@dataclass
class Appliance(ABC):
    name: ClassVar[str]  # in the demo's config
    type: ClassVar[str]
    title: ClassVar[str]
    entity_id: ClassVar[str]
    remote: ClassVar[str | None] = None

    @abstractmethod
    def obey(self, action: str, data: Data) -> None:
        """`action` is without its domain. Raises UnsupportedError, and then changes nothing."""

    @abstractmethod
    def summary(self) -> str: ...

    @abstractmethod
    def report(self) -> Data:
        """As the blueprint tells its state."""


def _power(on: bool, action: str) -> bool:
    if action not in ("toggle", "turn_on", "turn_off"):
        raise UnsupportedError
    return not on if action == "toggle" else action == "turn_on"


def _chosen(options: Sequence[str], present: str, data: Data, key: str) -> str:
    if "cycle" in data:
        return options[(options.index(present) + int(data["cycle"])) % len(options)]
    if data.get(key) not in options:
        raise UnsupportedError
    return str(data[key])


@dataclass
class Television(Appliance):
    name, type, title, entity_id = "tv", "tv", "TV", "media_player.living_room"
    remote = "remote.living_room"

    on: bool = True
    volume: int = 20
    muted: bool = False
    playing: bool = True
    channel: int = 1
    source: str = "Aerial"
    position: int = 0  # seconds into the programme
    menu: bool = False  # whether that is showing
    cursor: int = 0
    films: tuple[str, ...] = FILMS

    def obey(self, action: str, data: Data) -> None:
        match action:
            case "volume_up" | "volume_down":
                self.volume = min(max(self.volume + (5 if action == "volume_up" else -5), 0), 100)
            case "volume_set":
                self.volume = min(max(round(100 * float(data["volume_level"])), 0), 100)
            case "volume_mute":
                self.muted = not self.muted
            case "media_play_pause":
                self.playing = not self.playing
            case "media_play" | "media_pause" | "media_stop":
                self.playing = action == "media_play"
            case "media_next_track" | "media_previous_track":
                self.source = "Aerial"
                self.channel = (self.channel - 1 + (1 if action == "media_next_track" else -1)) % 9 + 1
            case "select_source":
                inputs = ("Aerial", "HDMI 1", "HDMI 2")
                self.source = _chosen(inputs, self.source if self.source in inputs else "Aerial", data, "source")
            case "media_seek":
                self.position = max(round(self.position + data["step"] if "step" in data else data["seek_position"]), 0)
            case "send_command":
                self._press(data["command"])
            case _:
                self.on = _power(self.on, action)

    def _press(self, key: str) -> None:
        """An arrow opens the menu as well as moving in it."""
        if way := {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}.get(key):
            column = min(max(self.cursor % COLUMNS + way[0], 0), COLUMNS - 1)
            row = min(max(self.cursor // COLUMNS + way[1], 0), len(FILMS) // COLUMNS - 1)
            self.cursor, self.menu = row * COLUMNS + column, True
        elif key == "ok" and self.menu:
            self.source, self.position, self.playing, self.menu = FILMS[self.cursor], 0, True, False
        elif key in ("ok", "home", "back"):
            self.menu = key != "back"
        else:
            raise UnsupportedError

    def report(self) -> Data:
        return {"status": ("playing" if self.playing else "paused") if self.on else "off", "volume": self.volume}

    def summary(self) -> str:
        sound = "muted" if self.muted else f"volume {self.volume}"
        picture = f"channel {self.channel}" if self.source == "Aerial" else self.source
        picture += f" at {self.position // 60}:{self.position % 60:02}" if self.position else ""
        picture = f"menu at {FILMS[self.cursor]}" if self.menu else picture
        return f"{'on' if self.on else 'off'}, {picture}{'' if self.playing else ' (paused)'}, {sound}"


@dataclass
class AirConditioner(Appliance):
    name, type, title, entity_id = "ac", "air_conditioner", "Air conditioner", "climate.hvac"

    on: bool = True
    temperature: float = 22
    mode: str = "cool"
    fan_speed: str = "auto"

    def obey(self, action: str, data: Data) -> None:
        match action:
            case "set_temperature":
                wanted = self.temperature + data["step"] if "step" in data else data["temperature"]
                self.temperature = min(max(wanted, 16), 30)
            case "set_hvac_mode":
                self.mode = _chosen(("cool", "heat", "dry", "fan_only"), self.mode, data, "hvac_mode")
            case "set_fan_mode":
                self.fan_speed = _chosen(("auto", "low", "high"), self.fan_speed, data, "fan_mode")
            case _:
                self.on = _power(self.on, action)

    def report(self) -> Data:
        status = self.mode if self.on else "off"
        return {"status": status, "temperature": self.temperature, "min_temp": 16, "max_temp": 30}

    def summary(self) -> str:
        return f"{'on' if self.on else 'off'}, {self.mode} at {self.temperature:g} degrees, fan {self.fan_speed}"


@dataclass
class Vacuum(Appliance):
    name, type, title, entity_id = "vacuum", "vacuum", "Vacuum", "vacuum.downstairs"

    activity: str = "docked"
    fan_speed: str = "medium"

    def obey(self, action: str, data: Data) -> None:
        activities = {"start": "cleaning", "pause": "paused", "stop": "idle", "return_to_base": "docked"}
        if action in activities:
            self.activity = activities[action]
        elif action == "set_fan_speed":
            self.fan_speed = _chosen(("low", "medium", "high"), self.fan_speed, data, "fan_speed")
        elif action != "locate":
            raise UnsupportedError

    def report(self) -> Data:
        return {"status": self.activity}

    def summary(self) -> str:
        return f"{self.activity}, suction {self.fan_speed}"


KINDS = (Television, AirConditioner, Vacuum)
