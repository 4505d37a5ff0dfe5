"""What the person on the sofa is told, and the MQTT messages that carry it."""

from dataclasses import asdict, dataclass
from typing import Literal, get_args

from devices.messages import Message
from devices.topics import Topics

FeedbackKind = Literal["wake", "sleep", "selected", "level", "done", "missed", "refused", "confirm", "locked"]
KINDS: tuple[FeedbackKind, ...] = get_args(FeedbackKind)
MAX_TEXT = 80  # characters

_AWTRIX_COLOURS = {"done": "#00FF40", "missed": "#FFA000", "refused": "#FF0000", "locked": "#C000FF"}


@dataclass(frozen=True, slots=True)
class Feedback:
    kind: FeedbackKind
    text: str
    gesture: str | None = None
    device: str | None = None
    command: str | None = None
    reason: str | None = None  # why nothing was done, as the history names it
    percent: int | None = None  # where the level stands between its limits
    hue: int | None = None  # degrees: the colour of the appliance concerned, or else of the selected one
    awake: bool = False


def feedback_messages(feedback: Feedback, topics: Topics, awtrix: str | None) -> list[Message]:
    """`awtrix` is the MQTT prefix of an AWTRIX 3 display."""
    messages = [Message.of_json(topics.feedback, asdict(feedback))]
    if awtrix and feedback.kind != "sleep":
        notice = {
            "text": feedback.text,
            "color": _AWTRIX_COLOURS.get(feedback.kind, "#FFFFFF"),
            "progress": -1 if feedback.percent is None else feedback.percent,
            "duration": 5 if feedback.kind == "confirm" else 3,
            "stack": False,
        }
        messages.append(Message.of_json(f"{awtrix.rstrip('/')}/notify", notice))
    return messages
