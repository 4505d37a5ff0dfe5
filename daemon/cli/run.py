"""`handcue run`."""

from daemon.api.server import serve
from daemon.cli.options import ConfigFile
from daemon.config import ConfigStore
from daemon.runtime.service import Service


def command(config: ConfigFile) -> None:
    """Run the daemon until it is told to stop. Without a camera or a broker it says so and keeps trying."""
    serve(Service(ConfigStore(config)))
