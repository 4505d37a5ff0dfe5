"""What the camera sees now, and practising in front of it."""

import json
from dataclasses import asdict
from typing import Annotated, Any

import cv2
from fastapi import APIRouter, HTTPException, Query, Response

from daemon.api.common import TheService, answers
from daemon.cameras.usb import FoundCamera, list_cameras
from daemon.runtime.service import Service
from daemon.runtime.snapshot import Snapshot

PICTURE_SIDE = 960  # px, at most
JPEG_QUALITY = 75

router = APIRouter(prefix="/api", tags=["Camera"])

Holder = Annotated[str, Query(max_length=64, description="Any text that tells this page or script from others.")]
OfWaking = Annotated[bool, Query(description="Sleep as soon as the waking pose ends, so that each try wakes it.")]


def skeleton(service: Service, snapshot: Snapshot) -> dict[str, Any]:
    """The people and hands of the newest look, in fractions of the upright, unmirrored picture."""
    awake = snapshot.awake or service.worker.wanted.always_awake
    state: dict[str, Any] = {
        "awake": awake,
        "wake_progress": round(float(snapshot.wake_progress), 2),
        "seat": asdict(snapshot.seat),
    }
    if drag := service.router.drag:
        levels = [asdict(reading) for reading in service.broker.readings()]
        state["drag"] = {"gesture": drag.name, "distance": round(drag.distance, 2), "levels": levels}
    if (seen := snapshot.sighting) is None:
        return state | {"width": None, "height": None, "hands": [], "people": []}
    hands = [
        {
            "id": hand.id,
            "commanding": hand.id == snapshot.commanding,
            "points": (hand.points[:, :2] / (seen.width, seen.height)).round(4).tolist(),
        }
        for hand in seen.hands
    ]
    people = [
        {
            "id": body.id,
            "commanding": body.id == snapshot.person,
            "lines": (body.lines() / (seen.width, seen.height)).round(4).tolist(),
        }
        for body in seen.bodies
    ]
    return state | {"width": seen.width, "height": seen.height, "hands": hands, "people": people}


@router.get("/cameras")
def cameras() -> list[FoundCamera]:
    """The cameras plugged into this machine, each with the `camera.source` that names it."""
    return list_cameras()


@router.get("/picture", response_class=Response, responses=answers("image/jpeg"))
def picture(service: TheService) -> Response:
    """The newest picture, upright and unmirrored, with its hands in the header `X-Skeleton`. It is stored nowhere."""
    if not service.config.http.picture:
        raise HTTPException(403, "the picture is turned off by http.picture in the config")
    service.worker.viewed()
    snapshot = service.worker.snapshot
    if not service.config.enabled or (frame := snapshot.frame) is None:
        raise HTTPException(404, "the camera gives no picture at the moment")
    headers = {"X-Skeleton": json.dumps(skeleton(service, snapshot))}
    pixels: cv2.typing.MatLike = frame.at(frame.t).picture()  # a copy, as the loop may be using the frame
    if (scale := PICTURE_SIDE / max(pixels.shape)) < 1:
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale)
    jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1]
    return Response(jpeg.tobytes(), headers=headers, media_type="image/jpeg")


@router.put("/practice", status_code=204)
async def start_practice(service: TheService, holder: Holder = "", waking: OfWaking = False) -> None:
    """Show gestures and send nothing, for the next 10 s. Repeat the request to go on practising."""
    service.router.practice.hold(holder, waking=waking)


@router.delete("/practice", status_code=204)
async def end_practice(service: TheService, holder: Holder = "") -> None:
    """End this holder's practice at once. It goes on while another holds it, or an example is being recorded."""
    service.router.practice.release(holder)
