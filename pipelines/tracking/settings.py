"""What a user may set about tracking: the `tracking` section of the config."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_ZONES = 32


class Zone(BaseModel):
    """A rectangle, in fractions of the upright, unmirrored picture from its top left corner."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["ignore", "watch"] = Field(
        default="ignore", description="Hands are ignored here, or, once there is a zone to watch, everywhere else."
    )
    left: float = Field(default=0.0, ge=0, le=1)
    top: float = Field(default=0.0, ge=0, le=1)
    right: float = Field(default=1.0, ge=0, le=1)
    bottom: float = Field(default=1.0, ge=0, le=1)

    @model_validator(mode="after")
    def _has_an_area(self) -> Self:
        if self.left >= self.right or self.top >= self.bottom:
            raise ValueError("a zone's left must be less than its right, and its top less than its bottom")
        return self

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


class TrackingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    zones: tuple[Zone, ...] = Field(
        default=(),
        max_length=MAX_ZONES,
        description="Parts of the picture to watch, or to ignore, such as a TV screen.",
    )
    denoise: bool = Field(default=True, description="Filter noise and brighten dim pictures, as far as each one needs.")
    model_size: Literal["auto", "full", "lite"] = Field(
        default="auto",
        description="The landmark model to run. auto runs the lite one on sharp hands, and alone on a slow machine.",
    )
    models: str | None = Field(
        default=None, description="A folder with the four hand models, in place of the built-in ones."
    )

    def watches(self, x: float, y: float) -> bool:
        """Whether a hand counts at this point, given in fractions of the picture."""
        x, y = min(max(x, 0), 1), min(max(y, 0), 1)
        kinds = {zone.kind for zone in self.zones if zone.holds(x, y)}
        return "ignore" not in kinds and ("watch" in kinds or all(zone.kind == "ignore" for zone in self.zones))
