"""`handcue demo`."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from daemon.api.login import login_link, page_address
from daemon.api.server import serve
from daemon.cameras.usb import list_cameras
from daemon.demo.broker import LOOPBACK, embedded_broker
from daemon.demo.home import SimulatedHome
from daemon.demo.narration import Narrator
from daemon.demo.routes import demo_router
from daemon.demo.setting import demo_store
from daemon.demo.show import Show
from daemon.runtime.service import Service

_WITH_CAMERA = "Hold up an open palm until it wakes. Then close your hand and move it up, or show an OK sign."
_WITHOUT = "A drawn hand performs in place of a camera. On the page you can choose its gestures."


def command(
    drawn: Annotated[bool, typer.Option("--drawn", help="Use the drawn hand even if there is a camera.")] = False,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The page's port; 8484 if that is free.")] = None,
) -> None:
    """Try it out: the real daemon, with an embedded broker and a simulated TV, air conditioner and vacuum.

    It watches a camera if there is one, and else a drawn hand. It touches no real appliance and keeps nothing.
    """
    logging.getLogger(serve.__module__).setLevel(logging.WARNING)  # its advice on logging in is for `handcue run`
    narrator = Narrator()
    with TemporaryDirectory(prefix="handcue-demo-") as folder, narrator.printing():
        store = demo_store(Path(folder), port)
        config = store.config
        show = Show(store) if drawn or (config.camera.source == "auto" and not list_cameras()) else None
        service = Service(store, show.open_feed if show else None)
        service.journal.observers.append(narrator.event)
        with embedded_broker(config.mqtt.port), SimulatedHome(config.mqtt.port, narrator.appliance) as home:
            # A token that the user gave may be a real one, and this output may be a container's log.
            narrator.say(f"Page:   {page_address(config) if config.http.token else login_link(config, store.folder)}")
            narrator.say(f"Broker: {LOOPBACK}:{config.mqtt.port}, topics {config.base_topic}/#")
            narrator.say(f"{_WITHOUT if show else _WITH_CAMERA} Ctrl-C ends the demo, and nothing is kept.")
            for appliance in home.appliances.values():
                narrator.appliance(appliance)
            if show:
                show.start(service)
            serve(service, [demo_router(home, show)])
