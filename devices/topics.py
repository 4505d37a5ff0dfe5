"""The MQTT topics of one daemon, and those that all daemons on a broker share."""

SHARED = "handcue/_shared"
CLAIMS = f"{SHARED}/claim"


class Topics:
    def __init__(self, base: str) -> None:
        self.base = base
        self.status = f"{base}/status"
        self.awake = f"{base}/awake"
        self.gesture = f"{base}/gesture"
        self.selected = f"{base}/selected"
        self.set_selected = f"{base}/selected/set"
        self.confirm = f"{base}/confirm"
        self.feedback = f"{base}/feedback"
        self.hold = f"{base}/hold"
        self.locked = f"{base}/locked"
        self.set_locked = f"{base}/locked/set"
        self.undo = f"{base}/undo"
        self.diagnostics = f"{base}/diagnostics"
        self.enabled = f"{base}/enabled"
        self.set_enabled = f"{base}/enabled/set"
        self.sensitivity = f"{base}/sensitivity"
        self.set_sensitivity = f"{base}/sensitivity/set"
        self.command = f"{base}/bridge/command"
        self.ping = f"{base}/bridge/ping"
        self.result = f"{base}/bridge/result"
        self.state = f"{base}/bridge/state"
        self.entities = f"{base}/bridge/entities"

    @property
    def retained(self) -> tuple[str, ...]:
        states = self.awake, self.selected, self.diagnostics, self.enabled, self.sensitivity, self.locked
        return self.status, *states, self.entities
