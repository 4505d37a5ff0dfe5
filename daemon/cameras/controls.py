"""Changing a camera's controls so that they can be put back as they were found, also after a kill."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from daemon.cameras.v4l2 import Control, Identity, Node

NOTE = ".camera-controls.json"  # beside the config, for as long as any control is changed


class _Note(BaseModel):
    version: int = 1
    camera: Identity
    found: dict[Control, int]  # in the order in which they were changed


class BorrowedControls:
    """A camera keeps its controls when its program dies. What it reports as their defaults is not to be trusted."""

    def __init__(self, node: Node, camera: Identity, folder: Path) -> None:
        self.node, self._path = node, folder / NOTE
        self._note = _Note(camera=camera, found={})
        with suppress(OSError, ValidationError):
            if (left := _Note.model_validate_json(self._path.read_bytes())).camera == camera:
                self._note = left
        self.put_back(*Control)

    def set(self, control: Control, value: int) -> None:
        """Raises OSError, and changes nothing, if the value that is there cannot be noted first."""
        if control not in self._note.found:
            note = self._note.model_copy(update={"found": self._note.found | {control: self.node.get(control)}})
            self._keep(note)
        self.node.set(control, value)

    def put_back(self, *controls: Control) -> None:
        """The last changed first: a camera takes an exposure time only while it is in manual mode."""
        found = self._note.found.copy()
        for control in [control for control in reversed(found) if control in controls]:
            with suppress(OSError):  # it may be unplugged, which resets it
                self.node.set(control, found.pop(control))
        if found != self._note.found:
            self._note.found = found
            with suppress(OSError):
                self._keep(self._note)

    def _keep(self, note: _Note) -> None:
        # Not synced: a power cut resets the camera too.
        if note.found:
            draft = self._path.with_suffix(".draft")
            draft.write_text(note.model_dump_json())
            draft.replace(self._path)
        else:
            self._path.unlink(missing_ok=True)
        self._note = note
