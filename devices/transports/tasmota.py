"""Infrared blasters that run Tasmota. The payloads are those of its "IR Communication" page."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, JsonValue, StringConstraints, model_validator

from devices.commands import Setting
from devices.errors import DeviceError, nearest
from devices.messages import Message, parsed
from devices.state import State
from devices.topics import SHARED
from devices.transports.base import Answer, ApplianceReport, CommandRequest, Outgoing, Settings, Topic, Transport, Word

_MODES = ("cool", "heat", "dry", "fan", "auto")
_FAN_SPEEDS = ("auto", "min", "low", "medium", "high", "max")
_OPTIONS = {"mode": ("Mode", _MODES), "fan_speed": ("FanSpeed", _FAN_SPEEDS)}
_DEGREES = {"celsius": (16, 24, 30), "fahrenheit": (61, 75, 86)}  # lowest, first assumed, highest
_AC_COMMANDS = (
    *("power", "turn_on", "turn_off", "temperature_up", "temperature_down", "set_temperature"),
    *(f"{verb}_{name}" for name in _OPTIONS for verb in ("next", "previous", "set")),
)
# Their remotes only say "toggle the power", which Tasmota works out from the last state that it has stored.
_TOGGLING = ("AIRWELL", "DAIKIN64", "DAIKIN128", "KELON", "PANASONIC_AC", "PANASONIC_AC32", "WHIRLPOOL_AC")
_SILENCE = "no answer from Tasmota; check the blaster's topic, and that it has power"


class _Hvac(BaseModel, extra="allow"):
    """Swing, light and the rest are kept too: every transmission sets all of them."""

    Vendor: str
    Power: str
    Mode: str
    FanSpeed: str
    Celsius: str = "On"
    Temp: float = Field(ge=0, le=110)

    @property
    def state(self) -> State:
        """Spelled as it is sent. Tasmota would read a null as 0, and `Command` names one message, not a setting."""
        state = self.model_dump(exclude_none=True, exclude={"Command", "StateMode"})
        spelled = {key: state[key].title() for key in ("Power", "Mode", "FanSpeed", "Celsius")}
        return state | spelled | {"Vendor": self.Vendor.upper(), "Mode": spelled["Mode"].removesuffix("_Only")}


class _Received(BaseModel):
    IRHVAC: _Hvac | None = None


class _Report(BaseModel):
    IRSend: str | None = None
    IRHVAC: _Hvac | str | None = None
    Command: str | None = None  # "Unknown" from a firmware that lacks the command
    IrReceived: _Received = _Received()
    sender: str = "unknown"  # on our own topic


class _Blaster(Transport):
    topic: Topic = Field(description="The blaster's Topic in Tasmota's MQTT settings")

    @property
    def results(self) -> str:
        return f"stat/{self.topic}/RESULT"


class IrCode(Settings):
    protocol: Word = Field(description="As Tasmota's console shows it when the remote is pressed, such as NEC")
    bits: int = Field(ge=1, le=65535, description="The number of bits; for Panasonic, the address")
    data: Annotated[str, StringConstraints(pattern=r"^(0[xX][0-9A-Fa-f]{1,128}|[0-9]{1,20})$")] = Field(
        description="The code, such as 0x20DF40BF"
    )


class TasmotaIr(_Blaster):
    own_commands = True

    codes: dict[str, IrCode] = Field(min_length=1, max_length=100, description="The code for each command")

    @property
    def address(self) -> str:
        return f"cmnd/{self.topic}/IRSend"

    def commands(self, type_name: str) -> Collection[str]:
        return self.codes

    def identity(self, type_name: str, command: str) -> str:
        return f"{self.address} {self.codes[command]}".lower()

    def encode(self, request: CommandRequest) -> Outgoing:
        code = self.codes[request.command]
        content = {"Protocol": code.protocol, "Bits": code.bits, "Data": code.data}
        return Outgoing(Message.of_json(self.address, content), Answer("no_answer", _SILENCE))

    @property
    def listens_to(self) -> tuple[str, ...]:
        return (self.results,)

    def read(self, message: Message) -> ApplianceReport:
        report = parsed(_Report, message.payload) or _Report()
        return ApplianceReport(answer=Answer("done") if report.IRSend == "Done" else _refusal(report.IRSend, report))


class TasmotaAc(_Blaster):
    """An air conditioner's remote sends the whole state each time, so a step starts from the last state known."""

    vendor: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_]{1,40}$", to_upper=True)] = Field(
        description="As Tasmota's console shows it when the remote is pressed, such as MITSUBISHI_AC"
    )
    model: Word | None = Field(default=None, description="For the vendors that have several protocols")
    unit: Literal["celsius", "fahrenheit"] = Field(default="celsius", description="Of the temperatures here")
    min_temperature: int | None = Field(default=None, ge=0, le=110, description="Default: 16 °C or 61 °F")
    max_temperature: int | None = Field(default=None, ge=0, le=110, description="Default: 30 °C or 86 °F")

    @model_validator(mode="after")
    def _span_is_not_empty(self) -> Self:
        if self._span[0] > self._span[1]:
            raise ValueError("min_temperature {} is above max_temperature {}".format(*self._span))
        return self

    @property
    def _span(self) -> tuple[int, int]:
        low, _, high = _DEGREES[self.unit]
        return self.min_temperature or low, self.max_temperature or high

    @property
    def address(self) -> str:
        return f"{self.topic}/{self.vendor}"

    @property
    def retains(self) -> tuple[str, ...]:
        """The broker keeps the state through our restarts, and shares it between daemons."""
        return (f"{SHARED}/ir/{self.address}",)

    @property
    def listens_to(self) -> tuple[str, ...]:
        return self.results, f"tele/{self.topic}/RESULT", f"tele/{self.topic}/LWT", *self.retains

    def commands(self, type_name: str) -> Collection[str]:
        return _AC_COMMANDS if type_name == "air_conditioner" else ()

    def check_value(self, command: str, value: Setting) -> None:
        if command == "set_temperature":
            if not self._span[0] <= float(value or 0) <= self._span[1]:
                raise DeviceError("the air conditioner takes {} to {} degrees".format(*self._span), "value")
        elif str(value).lower() not in (options := _OPTIONS[command.removeprefix("set_")][1]):
            raise DeviceError(f"Tasmota has no setting '{value}'{nearest(str(value), options)}", "value")

    def encode(self, request: CommandRequest) -> Outgoing:
        before = self._in_our_unit(request.expected)
        state = {"Vendor": self.vendor, "Mode": "Cool", "FanSpeed": "Auto"} | before
        if state["Mode"].lower() == "off":  # how some remotes say that the power is off
            state |= {"Mode": "Cool", "Power": "Off"}
        if self.model:
            state["Model"] = self.model
        # Any change also turns it on. If our state is out of date, sending Power Off would stop a running unit.
        state |= {"Power": "On"} | self._changes(request, state)
        # From a blaster that has never been heard, silence may only mean that its answers do not reach us.
        silence = Answer("no_answer", _SILENCE, may_have_acted=not request.reported)
        return Outgoing(self._command(state, "SendStore"), silence, state)

    def _command(self, state: State, mode: str) -> Message:
        return Message.of_json(f"cmnd/{self.topic}/IRHVAC", {**state, "StateMode": mode})

    def share(self, state: State, sender: str) -> tuple[Message, ...]:
        if not state:
            return (Message.clearing(self.retains[0]),)
        return (Message.of_json(self.retains[0], {"IRHVAC": state, "sender": sender}, retain=True),)

    def restore(self, report: ApplianceReport, state: State) -> tuple[Message, ...]:
        return (self._command(state, "StoreOnly"),) if report.restarted and state and self.vendor in _TOGGLING else ()

    def _in_our_unit(self, state: State) -> dict[str, Any]:
        celsius = self.unit == "celsius"
        degrees = state.get("Temp", _DEGREES[self.unit][1])
        if state and (state["Celsius"].lower() == "on") != celsius:
            degrees = round((degrees - 32) / 1.8 if celsius else degrees * 1.8 + 32)
        return {**state, "Celsius": "On" if celsius else "Off", "Temp": self._within_span(degrees)}

    def _within_span(self, degrees: float) -> float:
        degrees = float(min(max(degrees, self._span[0]), self._span[1]))
        return int(degrees) if degrees.is_integer() else degrees

    def _changes(self, request: CommandRequest, state: State) -> dict[str, JsonValue]:
        match request.command.split("_", 1):
            case ["power"]:
                return {"Power": "Off" if state.get("Power", "").lower() == "on" else "On"}
            case ["turn", power]:
                return {"Power": power.title()}
            case ["temperature", way]:
                return {"Temp": self._within_span(state["Temp"] + (request.size or 1) * (1 if way == "up" else -1))}
            case ["set", "temperature"]:
                return {"Temp": request.value}
            case ["set", name]:
                return {_OPTIONS[name][0]: str(request.value).title()}
            case words:
                key, options = _OPTIONS[words[1]]
                return {key: _neighbour(state[key], options, 1 if words[0] == "next" else -1).title()}

    def read(self, message: Message) -> ApplianceReport:
        if message.topic.endswith("/LWT"):
            return ApplianceReport(restarted=message.payload == "Online")
        report = parsed(_Report, message.payload) or _Report()
        hvac = report.IrReceived.IRHVAC or report.IRHVAC
        if not isinstance(hvac, _Hvac):
            return ApplianceReport(answer=_refusal(hvac, report))
        if hvac.Vendor.upper() != self.vendor:
            return ApplianceReport()
        if message.topic in self.retains:
            return ApplianceReport(hvac.state, sender=report.sender)
        if report.IrReceived.IRHVAC:  # from the physical remote
            return ApplianceReport(hvac.state, overrules=True)
        return ApplianceReport(hvac.state, Answer("done"))


def _neighbour(current: str, options: Sequence[str], way: int) -> str:
    # Three letters tell Tasmota's spellings apart: fan and fan_only, med and medium.
    at = next((index for index, option in enumerate(options) if option[:3] == current[:3].lower()), 0)
    return options[(at + way) % len(options)]


def _refusal(complaint: str | None, report: _Report) -> Answer | None:
    if report.Command == "Unknown":
        return Answer("refused", "the blaster does not know the command; it needs the tasmota-ir firmware")
    return Answer("refused", f"Tasmota says: {complaint[:200]}") if complaint else None
