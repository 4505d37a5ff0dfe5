"""The routes that only the demo has."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from daemon.demo.home import SimulatedHome
from daemon.demo.show import Show
from devices.errors import nearest
from pipelines.core.vocabulary import GESTURES, STEERING


class SimulatedAppliance(BaseModel):
    name: str
    type: str
    entity_id: str
    summary: str
    changes: int = Field(description="How many commands it has obeyed.")
    state: dict[str, Any]


class Demo(BaseModel):
    drawn: bool = Field(description="Whether the drawn hand stands in for a camera.")
    autoplay: bool = Field(description="Whether it performs by itself.")
    busy: bool = Field(description="Whether it is performing now.")
    appliances: list[SimulatedAppliance]


def demo_router(home: SimulatedHome, show: Show | None) -> APIRouter:
    router = APIRouter(prefix="/api/demo", tags=["Demo"])

    def the_show() -> Show:
        if show is None:
            raise HTTPException(409, "the demo is watching a real camera; start it with --drawn for the drawn hand")
        return show

    @router.get("")
    async def demo() -> Demo:
        """The simulated appliances and the drawn hand."""
        appliances = [
            SimulatedAppliance(
                name=appliance.name,
                type=appliance.type,
                entity_id=entity_id,
                summary=appliance.summary(),
                changes=home.changes[entity_id],
                state=asdict(appliance),
            )
            for entity_id, appliance in home.appliances.items()
        ]
        autoplay, busy = (show.autoplay, show.busy) if show else (False, False)
        return Demo(drawn=show is not None, autoplay=autoplay, busy=busy, appliances=appliances)

    @router.post("/perform/{gesture}", status_code=204)
    async def perform(gesture: str) -> None:
        """Have the drawn hand make a built-in gesture in front of the real pipeline. Ends the autoplay."""
        if gesture not in GESTURES | STEERING:
            raise HTTPException(404, f"the drawn hand does not know '{gesture[:60]}'{nearest(gesture, GESTURES)}")
        the_show().request(gesture)

    @router.put("/autoplay", status_code=204)
    async def start_autoplay() -> None:
        """Let the drawn hand perform by itself."""
        the_show().autoplay = True

    @router.delete("/autoplay", status_code=204)
    async def end_autoplay() -> None:
        """Let it rest until it is asked for a gesture."""
        the_show().autoplay = False

    return router
