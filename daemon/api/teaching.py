"""Teaching gestures, and marking mistakes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from daemon.api.common import TheService, answers
from daemon.api.mappings import in_file
from daemon.config import Config
from daemon.config.reading import Data, put
from daemon.gestures import archive
from daemon.gestures.clips import pack, unpack
from daemon.gestures.index import Kind, StoredGesture
from daemon.gestures.library import Library
from daemon.gestures.report import GestureReport, report
from daemon.runtime.journal import Recognised
from daemon.runtime.service import Service
from devices.rules import gestures_used
from pipelines.classifiers.taught.trimming import LONGEST
from pipelines.core.sighting import Sighting
from pipelines.files.recording import recording_lines

AFTERMATH = 1.5  # seconds after a recording in which its gesture may still be recognised

router = APIRouter(prefix="/api", tags=["Teaching"])

_NAME = "A new name, or that of a taught or built-in gesture, which gets one more example."
_KIND = "Left out, it is told from the examples."
_CLASH = (
    "For a different gesture under a name that is in use: refuse the import with 409, "
    "merge their examples, or keep both by numbering the new one."
)


class RecordingRequest(BaseModel, extra="forbid"):
    name: str = Field(description=_NAME)
    seconds: float = Field(default=3.0, ge=1, le=LONGEST)
    kind: Kind | None = Field(default=None, description=_KIND)


class Renaming(BaseModel, extra="forbid"):
    name: str


@dataclass(frozen=True)
class ImportedGestureReport(GestureReport):
    outcome: archive.ImportOutcome
    exported_as: str


def _library(service: TheService) -> Library:
    labels = [name for name, gesture in service.gestures.items() if gesture.kind != "taught"]
    return Library(service.store.folder, labels, service.config.wake.gesture)


async def _body(request: Request) -> bytes:
    return await request.body()


def _takes(media_type: str) -> dict[str, Any]:
    return {
        "requestBody": {"required": True, "content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}
    }


TheLibrary = Annotated[Library, Depends(_library)]
RawBody = Annotated[bytes, Depends(_body)]
Unmap = Annotated[bool, Query(description="Also take a gesture which is then no more out of the mappings.")]


def _reports(service: Service, library: Library, entries: Sequence[StoredGesture]) -> list[GestureReport]:
    """Once this returns, the gestures are in use."""
    service.follow_files()
    repertoire, mapped = service.loaded.models.repertoire, service.config.gestures_in_use
    return [report(library, entry, repertoire, entry.name in mapped) for entry in entries]


@router.get("/taught")
def list_taught(service: TheService, library: TheLibrary) -> list[GestureReport]:
    """Your own gestures, and the built-in ones that have examples or mistakes of yours."""
    return _reports(service, library, library.entries)


@router.post("/taught/record", status_code=201)
async def record_example(
    service: TheService, library: TheLibrary, take: RecordingRequest, request: Request
) -> GestureReport:
    """Record one example from the camera, starting now. No command is sent meanwhile. Hang up to cancel."""
    library.spelled(take.name)
    sightings = await capture(service, take.seconds, request)

    def save() -> GestureReport:
        example = pack(sightings, "the recording")
        return _reports(service, library, [library.add(take.name, [example], kind=take.kind)])[0]

    return await run_in_threadpool(save)


async def capture(service: Service, seconds: float, request: Request) -> list[Sighting]:
    if not service.config.enabled or service.worker.snapshot.camera.state != "streaming":
        raise HTTPException(409, "the camera gives no picture at the moment")
    if service.worker.is_recording:
        raise HTTPException(409, "another example is being recorded")
    service.router.practice.hold(object(), seconds + AFTERMATH)  # a holder that no page can release
    with service.worker.recording() as sightings:
        try:
            await asyncio.wait_for(request.receive(), seconds)  # after the body, only the client's hanging up comes
        except TimeoutError:
            return sightings
    raise HTTPException(409, "the recording was cancelled")


@router.post("/taught/upload", status_code=201, openapi_extra=_takes("application/octet-stream"))
def upload_example(
    service: TheService,
    library: TheLibrary,
    body: RawBody,
    name: Annotated[str, Query(description=_NAME)],
    kind: Annotated[Kind | None, Query(description=_KIND)] = None,
) -> GestureReport:
    """Add one example. The body is a recording, `.jsonl` or `.jsonl.gz`."""
    example = pack(unpack(body, "the upload"), "the upload")
    return _reports(service, library, [library.add(name, [example], kind=kind)])[0]


@router.get("/taught/export", response_class=Response, responses=answers("application/zip"))
def export_taught(library: TheLibrary, only: Annotated[str | None, Query(alias="id")] = None) -> Response:
    """A zip of every taught gesture, or of the one with this id. It holds landmarks and no pictures."""
    data = archive.exported(library, library.entries if only is None else [library.entry(only)])
    disposition = {"Content-Disposition": 'attachment; filename="handcue-gestures.zip"'}
    return Response(data, media_type="application/zip", headers=disposition)


@router.post("/taught/import", openapi_extra=_takes("application/zip"))
def import_taught(
    service: TheService,
    library: TheLibrary,
    body: RawBody,
    clash: Annotated[archive.OnClash, Query(description=_CLASH)] = "refuse",
) -> list[ImportedGestureReport]:
    """Add what an export holds. Nothing is replaced, and a gesture that is here already keeps its present name."""
    imported = archive.import_into(library, body, clash)
    reports = _reports(service, library, [one.entry for one in imported])
    return [
        ImportedGestureReport(**vars(report), outcome=one.outcome, exported_as=one.exported_as)
        for report, one in zip(reports, imported, strict=True)
    ]


@router.get("/taught/{gesture_id}")
def get_taught(service: TheService, library: TheLibrary, gesture_id: str) -> GestureReport:
    """One gesture, with the warnings about each example."""
    return _reports(service, library, [library.entry(gesture_id)])[0]


def _replace_in_settings(data: Data, config: Config, old: str, new: str | None) -> None:
    """None removes it. The lock's sequence has only built-in poses, which are never renamed or deleted."""
    if config.undo.gesture == old:
        put(data, ("undo", "gesture"), new)
    if old in config.recognition.in_use:
        names = [new if name == old else name for name in config.recognition.in_use]
        put(data, ("recognition", "in_use"), list(filter(None, names)) or None)


@router.patch("/taught/{gesture_id}")
def rename_taught(service: TheService, library: TheLibrary, gesture_id: str, new: Renaming) -> GestureReport:
    """Rename a gesture, in the mappings too."""

    def remap(old: str, name: str) -> None:
        def change(data: Data, config: Config) -> None:
            if old in gestures_used(config.mappings):
                for entry, mapping in zip(in_file(data, config), config.mappings, strict=True):
                    entry.update({key: name for key in ("gesture", "confirm_with") if getattr(mapping, key) == old})
            if config.wake.gesture == old:
                data.setdefault("wake", {})["gesture"] = name
            _replace_in_settings(data, config, old, name)

        service.store.edit(change)

    return _reports(service, library, [library.rename(gesture_id, new.name, remap)])[0]


def _remove(service: Service, library: Library, gesture_id: str, clip_id: str | None, unmap: bool) -> None:
    def unmapping(name: str) -> None:
        def change(data: Data, config: Config) -> None:
            if config.wake.gesture == name:
                raise HTTPException(409, f"'{name}' is the wake gesture; choose another first")
            if name not in config.gestures_in_use:
                return
            if not unmap:
                raise HTTPException(
                    409, f"'{name}' is used by a mapping or a setting; change that first, or add ?unmap=true"
                )
            _replace_in_settings(data, config, name, None)
            kept = []
            for entry, mapping in zip(in_file(data, config), config.mappings, strict=True):
                if mapping.confirm_with == name:  # another gesture's mapping: it stays, and so does its guard
                    del entry["confirm_with"]
                    entry["confirm"] = mapping.confirm is not False
                if mapping.gesture != name:
                    kept.append(entry)
            data["mappings"] = kept

        service.store.edit(change)

    library.remove(gesture_id, clip_id, unmapping)
    service.follow_files()


@router.delete("/taught/{gesture_id}", status_code=204)
def delete_taught(service: TheService, library: TheLibrary, gesture_id: str, unmap: Unmap = False) -> None:
    """Delete a gesture. A built-in one only loses your examples and mistakes."""
    _remove(service, library, gesture_id, None, unmap)


@router.get("/taught/{gesture_id}/examples/{clip_id}", response_class=Response, responses=answers("application/jsonl"))
def get_example(library: TheLibrary, gesture_id: str, clip_id: str) -> Response:
    """An example or a mistake, as a recording."""
    sightings = library.read(library.clip(library.entry(gesture_id), clip_id))
    return Response("".join(recording_lines(sightings)), media_type="application/jsonl")


@router.delete("/taught/{gesture_id}/examples/{clip_id}", status_code=204)
def delete_example(
    service: TheService, library: TheLibrary, gesture_id: str, clip_id: str, unmap: Unmap = False
) -> None:
    """Delete an example or a mistake. A gesture of your own goes with its last example."""
    _remove(service, library, gesture_id, clip_id, unmap)


@router.post("/history/{event_id}/mistake", status_code=201)
def mark_mistake(service: TheService, library: TheLibrary, event_id: int) -> GestureReport:
    """Say that a gesture in the history was not meant. Movement like it is passed over from now on."""
    if not (marked := service.journal.find(event_id)):
        raise HTTPException(404, "there is no such event in the history")
    if not isinstance(marked.event, Recognised) or not marked.clip:
        raise HTTPException(422, "only a gesture that the camera saw can be marked as a mistake")
    if (name := marked.event.gesture) not in service.gestures:
        raise HTTPException(422, f"there is no longer a gesture '{name}'")
    entry = library.add(name, mistakes=[pack(marked.clip, "that event")])
    return _reports(service, library, [entry])[0]
