import pytest

from pipelines.tracking.networks import Network


@pytest.fixture
def calls(monkeypatch):
    """Grows by one for each call of a network."""
    made, run = [], Network.run
    monkeypatch.setattr(Network, "run", lambda network, picture: made.append(1) or run(network, picture))
    return made
