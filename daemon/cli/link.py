"""`handcue link`."""

from daemon.api.certificate import fingerprint
from daemon.api.login import login_link
from daemon.cli.options import ConfigFile
from daemon.config import load_config


def command(config: ConfigFile) -> None:
    """Print the link that logs in to the web page. It holds the API token, so keep it private."""
    settings = load_config(config)
    print(login_link(settings, config.parent))
    if settings.http.encrypted:
        print(f"The certificate's SHA-256 fingerprint is {fingerprint(settings.http, config.parent)}")
