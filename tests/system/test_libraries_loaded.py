"""Large libraries stay out of the processes that do not need them."""

import psutil

from tests.rigs.daemon import Daemon, recording
from tests.rigs.network_cameras import MjpegCamera


def test_the_daemon_loads_no_library_for_training_or_for_other_cameras(broker, tmp_path):
    example = recording(tmp_path / "example.jsonl", ["circle_cw"], wake=False).read_bytes()
    with MjpegCamera(fps=10) as camera, Daemon(tmp_path / "d", broker.port, camera={"source": camera.url()}) as daemon:
        daemon.wait_healthy()
        daemon.api.get("/api/animation", params={"gesture": "wave"}).raise_for_status()
        daemon.api.post("/api/taught/upload", params={"name": "stir"}, content=example).raise_for_status()
        folders = {
            part for mapped in psutil.Process(daemon.process.pid).memory_maps() for part in mapped.path.split("/")
        }
    assert "numpy" in folders
    assert not folders & {"scipy", "sklearn", "torch", "matplotlib", "av", "pi_heif.libs"}
