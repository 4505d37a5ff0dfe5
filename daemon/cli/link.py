"""`handcue link`."""

from daemon.api.login import login_link
from daemon.cli.options import ConfigFile
from daemon.config import load_config


def command(config: ConfigFile) -> None:
    """Print the link that logs in to the web page. It holds the API token, so keep it private."""
    print(login_link(load_config(config), config.parent))
