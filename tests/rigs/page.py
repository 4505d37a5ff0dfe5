"""What the tests of the web page share."""

import yaml

from pipelines.files.recording import recording_lines
from tests.rigs.signs import sign

PHONE = {"width": 360, "height": 740}
MARKUP = "<img src=x>"
TV = {"type": "tv", "entity_id": "media_player.living_room"}
VOLUME = {"gesture": "thumb_up", "device": "tv", "command": "volume_up"}


def click(page, label):
    """A button of the topmost dialog, or else of the page, once it has finished what it was doing."""
    place = page.locator("body:not(:has(dialog)), dialog:last-of-type")
    place.get_by_role("button", name=label, exact=True).first.and_(page.locator(":not([aria-busy=true])")).click()


def choose_file(page, label, path):
    with page.expect_file_chooser() as chooser:
        click(page, label)
    chooser.value.set_files(path)


def refusal(page):
    """What the form in the open dialog says is wrong."""
    return page.get_by_role("dialog").get_by_role("alert")


def teach(daemon, name, shape):
    """One example of a sign, through the API."""
    example = "".join(recording_lines(sign(shape)))
    return daemon.api.post("/api/taught/upload", params={"name": name}, content=example).raise_for_status().json()


def saved(daemon):
    """The config file, without the version that the first edit adds."""
    return {key: value for key, value in yaml.safe_load(daemon.config.read_text()).items() if key != "version"}


def open_tab(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def fits_the_screen(page):
    """Nothing needs scrolling sideways."""
    boxes = page.locator("html, dialog").evaluate_all("all => all.map(it => it.scrollWidth - it.clientWidth)")
    return not any(boxes)


def newest(page):
    """The top row of the recent gestures."""
    return page.locator(".history > li").first
