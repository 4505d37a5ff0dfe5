import itertools
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from daemon.demo.home import SimulatedHome
from tests.rigs.daemon import TOKEN, Daemon, config_text
from tests.rigs.mosquitto import Mosquitto
from tests.rigs.page import TV, VOLUME
from tests.rigs.support import require, wait_for

PATIENCE_MS = 30_000
_MARKS = itertools.count(1000)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, no other test can start an event loop."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    require(program, "Chromium is not installed (apt install chromium)")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """`visit(daemon, "#view")` gives a page that is logged in.

    With `beside=page` it is another window of that page's browser.
    The test fails if a page throws, breaks its content security policy or asks another address for anything.
    """
    faults, contexts = [], []

    def open_page(daemon, view="", log_in=True, beside=None, **options):
        # Standing still spares a machine without a GPU most of the work.
        if not beside:
            contexts.append(browser.new_context(**{"reduced_motion": "reduce"} | options))
        page = (beside.context if beside else contexts[-1]).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(daemon.url) or faults.append(request.url))
        page.goto(f"{daemon.url}/login?token={TOKEN}{view}" if log_in and not beside else f"{daemon.url}/{view}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with Mosquitto(tmp_path_factory.mktemp("mosquitto")) as mosquitto:
        yield mosquitto


@pytest.fixture
def home(broker):
    """The demo's TV, air conditioner and vacuum, on the real broker."""
    with SimulatedHome(broker.port, lambda appliance: None) as simulated:
        yield simulated


@pytest.fixture(scope="module")
def running(tmp_path_factory, broker):
    """One daemon for a whole module, because it takes seconds to start."""
    with Daemon(tmp_path_factory.mktemp("shared") / "d", broker.port) as started:
        yield started.wait_healthy()


@pytest.fixture
def configure(running, broker):
    """`configure(devices=..., ...)` gives the shared daemon with that config, and with nothing taught."""

    def with_config(**sections):
        mark = next(_MARKS)  # an unused setting that tells when the file is in force
        sections["camera"] = sections.get("camera", {}) | {"width": mark}
        draft = running.config.with_suffix(".draft")
        draft.touch(0o600)
        draft.write_text(config_text(running.folder, broker.port, running.port, **sections))
        draft.replace(running.config)
        wait_for(lambda: running.api.get("/api/settings").json()["camera"]["width"] == mark, "the config")
        return running

    yield with_config
    for taught in running.api.get("/api/taught").json():
        running.api.delete(f"/api/taught/{taught['id']}?unmap=true").raise_for_status()


@pytest.fixture
def daemon(configure):
    return configure(devices={"tv": TV}, mappings=[VOLUME])
