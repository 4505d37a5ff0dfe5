"""Unsaved edits, and edits that meet those of another window."""

import pytest
from playwright.sync_api import expect

from tests.rigs.page import TV, click, open_tab, refusal, saved
from tests.rigs.support import free_port, wait_for

ZONE = {"kind": "watch", "left": 0.1, "top": 0.1, "right": 0.5, "bottom": 0.5}


def heading(page):
    return page.get_by_role("heading", level=1)


def test_moved_slider_is_asked_about_when_the_tab_changes(daemon, visit):
    page = visit(daemon, "#settings")
    page.get_by_label("Sensitivity").fill("0.8")
    open_tab(page, "Live")
    click(page, "Keep editing")
    expect(page).to_have_url(f"{daemon.url}/#settings")
    expect(page.get_by_label("Sensitivity")).to_have_value("0.8")
    open_tab(page, "Live")
    click(page, "Save")
    expect(heading(page)).to_have_text("Live")
    assert saved(daemon)["recognition"] == {"sensitivity": 0.8}


def test_step_bar_asks_and_stays_when_saving_is_refused(daemon, visit):
    page = visit(daemon, "#setup/3")
    page.get_by_label("Address").fill("mqtt://nowhere")
    page.get_by_role("link", name="Blueprint").click()
    click(page, "Save and connect")
    expect(page.get_by_text("Address: must be a host name")).to_be_visible()
    page.get_by_role("link", name="Blueprint").click()
    click(page, "Discard")
    expect(heading(page)).to_have_text("Let Home Assistant take commands")
    assert saved(daemon)["mqtt"]["host"] == "127.0.0.1"


def test_back_and_escape_ask_about_a_drawn_zone(daemon, visit):
    page = visit(daemon, "#live")
    open_tab(page, "Settings")
    click(page, "Zones…")
    click(page, "Add a zone to ignore")
    for _ in range(2):
        page.keyboard.press("Escape")
        expect(page.get_by_role("dialog")).to_have_count(2)
        page.keyboard.press("Escape")
        expect(page.get_by_role("dialog")).to_have_count(1)
    page.go_back()
    click(page, "Save zones")
    expect(heading(page)).to_have_text("Live")
    assert len(saved(daemon)["tracking"]["zones"]) == 1


def test_browser_asks_before_a_reload_drops_what_was_typed(daemon, visit):
    page = visit(daemon, "#settings")
    page.get_by_label("User name").press_sequentially("sofa")
    with page.expect_event("dialog") as question:
        page.evaluate("setTimeout(() => location.reload())")
    assert question.value.type == "beforeunload"
    question.value.dismiss()


def test_key_press_on_the_camera_list_erases_no_address(configure, visit):
    address = f"http://admin:hunter2@127.0.0.1:{free_port()}/video"
    daemon = configure(camera={"source": address})
    page = visit(daemon, "#settings")
    page.get_by_label("Camera", exact=True).press("ArrowUp")
    click(page, "Switch to this camera")
    expect(page.get_by_role("dialog")).to_contain_text("and its login are forgotten")
    click(page, "Cancel")
    expect(page.get_by_role("button", name="Switch to this camera")).to_be_hidden()
    assert saved(daemon)["camera"]["source"] == address


def test_typing_survives_changes_elsewhere_and_only_a_change_of_the_same_setting_is_refused(daemon, visit):
    page = visit(daemon, "#settings")
    page.get_by_label("Name of this camera").fill("half typed")
    page.get_by_label("Seconds it stays awake").fill("12")
    daemon.api.patch("/api/settings", json={"recognition": {"sensitivity": 0.9}}).raise_for_status()
    expect(page.get_by_label("Sensitivity")).to_have_value("0.9")
    click(page, "Save")
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    assert (saved(daemon)["wake"], saved(daemon)["name"]) == ({"stay_awake": 12}, "test")
    expect(page.get_by_label("Name of this camera")).to_have_value("half typed")

    page.get_by_label("Seconds it stays awake").fill("20")
    daemon.api.patch("/api/settings", json={"wake": {"stay_awake": 30}}).raise_for_status()
    click(page, "Save")
    expect(page.get_by_text("Seconds it stays awake: this was changed elsewhere")).to_be_visible()
    assert saved(daemon)["wake"] == {"stay_awake": 30}
    click(page, "Save mine anyway")
    wait_for(lambda: saved(daemon)["wake"] == {"stay_awake": 20})


def test_zones_do_not_replace_those_drawn_elsewhere_meanwhile(daemon, visit):
    page = visit(daemon, "#settings")
    click(page, "Zones…")
    click(page, "Add a zone to ignore")
    daemon.api.patch("/api/settings", json={"tracking": {"zones": [ZONE]}}).raise_for_status()
    click(page, "Save zones")
    expect(refusal(page)).to_contain_text("changed elsewhere")
    assert saved(daemon)["tracking"]["zones"] == [ZONE]


@pytest.fixture
def two_editing(daemon, visit):
    def open_both(label):
        first = visit(daemon, "#appliances")
        pages = first, visit(daemon, "#appliances", beside=first)
        for page in pages:
            click(page, label)
            expect(page.get_by_role("dialog")).to_be_visible()
        return pages

    return open_both


def test_second_edit_of_a_mapping_is_refused_in_words(daemon, two_editing):
    first, second = two_editing("Edit Thumb up: Volume up")
    first.get_by_label("Action").select_option("mute")
    click(first, "Save")
    expect(first.get_by_role("dialog")).to_be_hidden()
    second.get_by_label("When you show").select_option("fist")
    click(second, "Save")
    expect(refusal(second)).to_contain_text("changed elsewhere")
    assert [(it["gesture"], it["command"]) for it in saved(daemon)["mappings"]] == [("thumb_up", "mute")]
    click(second, "Save mine anyway")
    wait_for(lambda: [(it["gesture"], it["command"]) for it in saved(daemon)["mappings"]] == [("fist", "volume_up")])


def test_second_edit_of_an_appliance_neither_undoes_the_first_nor_doubles_it(daemon, two_editing):
    first, second = two_editing("Edit (tv)")
    first.get_by_label("Entity").fill("media_player.den")
    click(first, "Save")
    expect(first.get_by_role("dialog")).to_be_hidden()
    click(second, "Save")
    expect(refusal(second)).to_contain_text("changed elsewhere")

    click(first, "Edit (tv)")
    first.get_by_label("Name").fill("Telly")
    click(first, "Save")
    expect(second.get_by_role("dialog")).to_contain_text("The appliance “tv” has been removed or renamed.")
    click(second, "Save")
    expect(refusal(second)).to_contain_text("removed or renamed")
    assert saved(daemon)["devices"] == {"Telly": TV | {"entity_id": "media_player.den"}}


def test_windows_about_an_appliance_that_has_gone_say_so(daemon, visit):
    editing = visit(daemon, "#appliances")
    testing = visit(daemon, "#appliances", beside=editing)
    for page, label in ((editing, "Edit Thumb up: Volume up"), (testing, "Test (tv)")):
        click(page, label)
        expect(page.get_by_role("dialog")).to_be_visible()
    daemon.api.delete("/api/devices/tv?with_mappings=true").raise_for_status()
    for page in (editing, testing):
        expect(page.get_by_role("dialog")).to_contain_text("The appliance “tv” has been removed or renamed.")
    editing.get_by_label("Action").select_option("mute")
    click(editing, "Test")
    click(editing, "Save")
    expect(refusal(editing)).to_contain_text("removed or renamed")


def test_logging_out_in_one_window_ends_the_view_in_the_other(daemon, visit):
    settings = visit(daemon, "#settings")
    live = visit(daemon, "#live", beside=settings)
    expect(live.locator(".stage")).to_be_visible()
    click(settings, "Log out")
    for page in (settings, live):
        expect(page.get_by_label("Login link or token")).to_be_visible()
        expect(page.locator(".stage, .history")).to_have_count(0)
