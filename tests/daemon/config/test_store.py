import copy
import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.config import ConfigError, ConfigStore, load_config
from daemon.config import store as store_module
from daemon.config.loading import read_data
from daemon.config.rewriting import rewritten
from daemon.config.store import ConflictError
from pipelines.core.vocabulary import GESTURES

TEXT = """\
# my notes
version: 1
name:   den      # aligned by hand
mqtt: {host: 'broker', port: 1883}     # the broker
wake:
  # enabled: false
devices:
    tv:   # the big one
        type: TV
        entity_id: media_player.tv
mappings:
- {gesture: thumb_up, device: tv, command: volume_up}   # louder
# quieter
- gesture: thumb_down  # down
  # in the middle
  device: tv
  command: volume_down

# the end
"""
FIST = {"gesture": "fist", "device": "tv", "command": "mute"}


@pytest.fixture(autouse=True)
def _no_waiting_for_editors(monkeypatch):
    monkeypatch.setattr(store_module, "SETTLE", 0)
    monkeypatch.setattr(store_module, "SETTLE_CUT_SHORT", 0)


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "config.yaml").write_text(TEXT)
    return path


def add(mapping):
    return lambda data, _: data.setdefault("mappings", []).append(mapping)


def comments(text):
    return sorted(line[line.index("# ") :] for line in text.splitlines() if "# " in line)


def test_an_edit_changes_only_its_own_lines(path):
    store = ConfigStore(path)
    store.edit(add(FIST))
    store.edit(lambda data, _: data["mqtt"].update(port=1884))
    store.edit(lambda data, _: data["mappings"][1].update(gesture="ok"))
    added = "volume_down\n- {gesture: fist, device: tv, command: mute}\n"
    edited = TEXT.replace("volume_down\n", added).replace("'broker', port: 1883", "broker, port: 1884")
    assert path.read_text() == edited.replace("thumb_down", "ok")
    assert load_config(path) == store.config


@pytest.mark.parametrize(
    "text", ["", "# only a comment", "mappings:  # none yet\n", "mappings: []\n", '{"name": "json"}', "---\n# a\n...\n"]
)
def test_the_first_device_can_be_added_to_any_file(path, text):
    path.write_text(text)
    tv = {"type": "tv", "entity_id": "media_player.tv"}
    ConfigStore(path).edit(lambda data, _: data.update(devices={"tv": tv}, mappings=[FIST]))
    assert [mapping.gesture for mapping in load_config(path).mappings] == ["fist"]
    assert comments(path.read_text()) == comments(text)
    assert "version: 1" in path.read_text()


def test_commented_examples_still_work_after_their_section_was_filled_and_emptied(path):
    path.write_text(TEXT.replace("# the end", "# - {gesture: ok, device: tv, command: mute}"))
    store = ConfigStore(path)
    store.edit(lambda data, _: data.update(wake={"hold": 1}, mappings=[]))
    path.write_text(path.read_text().replace("# enabled", "enabled").replace("# - {", "- {"))
    config = load_config(path)
    assert (config.wake.hold, config.wake.enabled, [each.gesture for each in config.mappings]) == (1, False, ["ok"])


awkward = st.sampled_from(["", "007", "no", "~", "a: b", "- x", "a\nb", " pad ", "*a", "{", "1.0", "\x85\u2028", "'\""])
words = awkward | st.text(st.characters(codec="utf-8", exclude_characters="#"), max_size=8)
payloads = st.recursive(
    words | st.booleans() | st.integers(-1000, 1000) | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words.filter("<<".__ne__), inner, max_size=3),
    max_leaves=5,
)
edits = st.one_of(
    st.tuples(st.just("insert"), st.integers(0, 3), words),
    st.tuples(st.just("remove"), st.integers(0, 3), st.none()),
    st.tuples(st.just("mapping"), st.sampled_from(["gesture", "device", "value"]), st.none() | words),
    st.tuples(st.sampled_from(["mqtt", "wake"]), st.none(), st.none() | words),
    st.tuples(st.just("device"), st.sampled_from(["tv", "7", "my lamp"]), st.none() | payloads),
)


def apply(data, kind, key, value):
    def put(section, key, value):
        section.pop(key, None) if value is None else section.update({key: value})

    mappings = data["mappings"]
    if kind == "insert":
        mappings.insert(key, {"gesture": value})
    elif kind == "remove":
        del mappings[key : key + 1]
    elif kind == "mapping":
        for mapping in mappings[-2:]:
            put(mapping, key, value)
    elif kind == "device":
        put(data["devices"], key, None if value is None else {"mqtt": {"go": {"payload": {"it": value}}}})
    else:
        put(data.setdefault(kind, {}), "host" if kind == "mqtt" else "gesture", value)


@settings(max_examples=200)
@given(st.lists(st.lists(edits, min_size=1, max_size=3), min_size=1, max_size=4))
def test_any_run_of_edits_reads_back_exactly_and_keeps_every_comment(batches):
    text = TEXT
    for batch in batches:
        root, old, _ = read_data(text)
        new = copy.deepcopy(old)
        for edit in batch:
            apply(new, *edit)
        text = rewritten(text, root, old, new)
        assert read_data(text)[1] == new
        assert comments(text) == comments(TEXT)


def test_windows_line_ends_and_a_link_to_the_file_are_kept(path):
    path.write_bytes(TEXT.replace("\n", "\r\n").encode())
    (link := path.with_name("link.yaml")).symlink_to(path)
    ConfigStore(link).edit(add(FIST))
    assert link.is_symlink()
    assert path.read_bytes().count(b"\r\n") == path.read_bytes().count(b"\n") == TEXT.count("\n") + 1


def test_an_edit_that_would_change_an_alias_too_is_refused(path):
    path.write_text(text := "name: &room den\nmqtt: {host: *room}\n")
    with pytest.raises(ConflictError, match="by hand"):
        ConfigStore(path).edit(lambda data, _: data.update(name="hall"))
    assert path.read_text() == text


def test_overrides_are_never_written_and_cannot_be_edited(path):
    store = ConfigStore(path, {"HANDCUE_MQTT__USERNAME": "addon", "HANDCUE_MQTT__PASSWORD": "hunter2"})
    assert store.edit(add(FIST)).mqtt.username == "addon"
    with pytest.raises(ConfigError, match="set by the environment variable HANDCUE_MQTT__USERNAME"):
        store.edit(lambda data, _: data["mqtt"].update(username="me"))
    assert "addon" not in path.read_text()
    assert "hunter2" not in path.read_text()


def test_the_file_becomes_private_when_it_gains_a_secret(path):
    path.chmod(0o664)
    store = ConfigStore(path)
    store.edit(add(FIST))
    assert path.stat().st_mode & 0o777 == 0o664
    store.edit(lambda data, _: data["mqtt"].update(username="me", password="007"))
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_refused_edit_changes_nothing(path):
    store = ConfigStore(path)
    before = store.config
    with pytest.raises(ConfigError, match=r"^mappings\[2\]\.gesture: unknown gesture 'fits'; did you mean 'fist'"):
        store.edit(add(FIST | {"gesture": "fits"}))
    assert (store.config, path.read_text()) == (before, TEXT)


def test_a_full_disk_loses_nothing_and_leaves_nothing(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    store = ConfigStore(path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        store.edit(add(FIST))
    assert (len(store.config.mappings), path.read_text(), list(path.parent.iterdir())) == (2, TEXT, [path])


@pytest.mark.parametrize("broken", [TEXT + "mapings:\n", TEXT + "name: [", "", None])
def test_a_broken_hand_edit_keeps_the_last_good_config_and_is_not_overwritten(path, broken):
    store = ConfigStore(path)
    good = store.config
    path.unlink() if broken is None else path.write_text(broken)
    with pytest.raises(ConflictError, match="must be fixed first"):
        store.edit(add(FIST))
    assert store.problem
    assert store.config == good
    assert (path.read_text() if path.exists() else None) == broken
    path.write_text(TEXT.replace("den", "hall"))
    store.refresh()
    assert (store.problem, store.config.name) == (None, "hall")


def test_a_hand_edit_saved_in_the_middle_of_another_edit_survives(path):
    saves = [TEXT.replace("den", "hall")]

    def change(data, config):
        if saves:
            path.write_text(saves.pop())
        add(FIST)(data, config)

    ConfigStore(path).edit(change)
    config = load_config(path)
    assert (config.name, len(config.mappings)) == ("hall", 3)


def test_concurrent_edits_lose_nothing(path):
    store = ConfigStore(path)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda gesture: store.edit(add(FIST | {"gesture": gesture})), GESTURES))
    assert {mapping.gesture for mapping in load_config(path).mappings[2:]} == set(GESTURES)


@pytest.mark.parametrize("stays_open", [True, False])
def test_a_file_that_stalls_half_written_is_neither_applied_nor_written_over(path, monkeypatch, stays_open):
    monkeypatch.setattr(store_module, "SETTLE_CUT_SHORT", 0 if stays_open else 60)
    store, (head, key, rest) = ConfigStore(path), TEXT.replace("den", "hall").partition("mappings:")
    with path.open("w") as file, ThreadPoolExecutor(1) as pool:
        file.write(head)
        file.flush() if stays_open else file.close()
        assert not store.refresh()
        assert len(store.config.mappings) == 2
        edit = pool.submit(store.edit, lambda data, _: data.update(recognition={"sensitivity": 0.7}))
        with file if stays_open else path.open("a") as ending:
            ending.write(key + rest)
        edit.result()
    config = load_config(path)
    assert (config.name, len(config.mappings), config.recognition.sensitivity) == ("hall", 2, 0.7)


@pytest.mark.parametrize("running_when_fixed", [True, False])
def test_switching_off_while_the_file_has_a_typo_lasts_through_the_fix_and_a_restart(path, running_when_fixed):
    store = ConfigStore(path)
    path.write_text(broken := TEXT + "oops: 1\n")
    store.switch(False)
    assert (store.config.enabled, path.read_text()) == (False, broken)
    path.write_text(TEXT)
    if running_when_fixed:
        store.refresh()
        assert not load_config(path).enabled
    store = ConfigStore(path)
    assert not store.config.enabled
    store.switch(True)
    assert store.config.enabled
    assert ConfigStore(path).config.enabled
