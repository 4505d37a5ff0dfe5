import re

import pytest

from daemon.config import ConfigError, ConfigStore, load_config
from daemon.config.loading import decoded, load
from daemon.config.models import slug

CLEAN = """\
name: living_room
camera:
  source: auto
  mirrored: true
mqtt: {host: broker.local, port: 1884, username: me, password: secret}
devices:
  tv: {type: tv, entity_id: media_player.living_room}
mappings:
  - {gesture: thumb_up, device: tv, command: volume_up}
"""


@pytest.fixture
def read(tmp_path):
    def read(text, **environment):
        return load(decoded(text if isinstance(text, bytes) else text.encode()), tmp_path, environment).config

    return read


def without_ids(config):
    return config.model_dump(exclude={"mappings": {"__all__": {"id"}}})


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace(" ", "\xa0"),
        f"---\n{CLEAN}...\n",
        CLEAN + "wake:\nhttp: {}\nrecognition: ~\ntracking:\n  zones:\n",
        CLEAN.replace("mqtt", "MQTT").replace("host", "Host").replace("entity_id", "Entity-ID"),
        CLEAN.replace("type: tv", "type: TV").replace("device: tv", "device: TV"),
        CLEAN.replace("thumb_up", "Thumb Up").replace("volume_up", "VOLUME-UP"),
        CLEAN.replace("true", "Yes").replace("1884", '"1884"'),
        CLEAN.replace("true", "'ON'").replace("1884", "01884"),
        CLEAN.replace("tv: {type: tv,", "tv: {<<: &kind {type: tv},"),
        CLEAN.replace("\n", "\t# a note\n"),
        CLEAN.replace("name: ", "name: &again ").replace("source: ", "source: &again "),
        "".join(f"  {line}  # a note\n" for line in CLEAN.splitlines()),
    ],
)
def test_a_file_as_people_type_it_means_what_a_clean_one_does(read, typed):
    assert without_ids(read(typed)) == without_ids(read(CLEAN))


@pytest.mark.parametrize("password", ["007", "0x1F", "1e3", "1.50", "no", "True", "12:30", "2024-01-01", "1_000", "é"])
def test_a_password_is_the_text_that_was_typed(read, password):
    assert read(CLEAN.replace("secret", password)).mqtt.password.get_secret_value() == password
    assert read(CLEAN, HANDCUE_MQTT__PASSWORD=password).mqtt.password.get_secret_value() == password


def test_on_and_off_stay_words_in_a_payload(read):
    config = read("devices: {lamp: {type: light, mqtt: {on: {topic: a, payload: {state: ON, level: 5, fade: true}}}}}")
    assert config.devices["lamp"].mqtt["on"].payload == {"state": "ON", "level": 5, "fade": True}


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Living Room", "living_room"), ("Salle à manger", "salle_a_manger"), ("Søstre + #1/Straße", "sostre_1_strasse")],
)
def test_a_name_with_spaces_or_accents_gives_a_plain_topic(read, name, expected):
    assert read(f'name: "{name}"').base_topic == f"handcue/{expected}"


def test_names_in_other_scripts_give_distinct_topics():
    slugs = {slug(name) for name in ("客厅", "卧室", "кухня 1", "зал 1", "🛋")}
    assert len(slugs) == 5
    assert all(re.fullmatch("[a-z0-9_]+", each) for each in slugs)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mirrored", "mirored", "line 4: unknown key 'camera.mirored'; did you mean 'mirrored'?"),
        ("  mirrored", "mirrored", "line 4: unknown key 'mirrored'; indent it under 'camera'"),
        ("  mirrored: true", "  Source: 0", "line 4: duplicate key 'camera.source', first given on line 3"),
        ("mappings:", "devices:\nmappings:", "line 8: duplicate key 'devices', first given on line 6"),
        ("thumb_up", "thumbs_up", "line 9: mappings[0].gesture: unknown gesture 'thumbs_up'; did you mean 'thumb_up'?"),
        ("volume_up", "volum_up", "line 9: mappings[0].command: unknown command 'volum_up'; did you mean 'volume_up'?"),
        ("device: tv", "device: tvv", "line 9: mappings[0].device: unknown device 'tvv'; did you mean 'tv'?"),
        (", command: volume_up", "", "line 9: mappings[0].command: is missing"),
        ("1884", "99999", "line 5: mqtt.port: should be less than or equal to 65535"),
        ("broker.local", "mqtt://broker", "line 5: mqtt.host: must be a host name"),
        ("mirrored: true", "rotation: 45", "line 4: camera.rotation: '45' is not one of 0, 90, 180 or 270"),
        ("  mirrored", "\tmirrored", "line 4: not valid YAML"),
        ("name: living_room", "wake: {gesture: wave}", "line 1: wake.gesture: 'wave' is not a pose"),
        ("name: living_room", "wake: {hold: .nan}", "line 1: wake.hold: should be a"),
        ("name: living_room", "wake: false", "line 1: wake: expected keys under it"),
        ("name: living_room", "recognition: {model: gone.npz}", "line 1: recognition.model: "),
        ("name: living_room", "future: 1\nversion: 2", "line 2: config version 2 is newer"),
        ("mappings:", "---\nmappings:", "line 9: a second document"),
    ],
)
def test_a_mistake_is_refused_by_line_and_name(read, old, new, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        read(CLEAN.replace(old, new))


@pytest.mark.parametrize(
    "line",
    [
        "password: !hunter2",
        "password: *hunter2",
        "password: &hunter2",
        "password: [hunter2]",
        "password: {hunter2}",
        "password: @hunter2",
        'password: "hunter2',
        "password: hunter2: x",
        "password:hunter2",
        "pasword: hunter2",
        "password hunter2",
    ],
)
@pytest.mark.parametrize("layout", ["mqtt:\n  username: me\n  {}\n", "mqtt: {{username: me, {}}}"])
def test_a_mistyped_password_is_refused_without_being_repeated(read, layout, line):
    with pytest.raises(ConfigError, match=r"line \d") as refusal:
        read(layout.format(line))
    assert "hunter2" not in str(refusal.value)


def test_a_password_split_by_its_comma_is_refused_without_being_repeated(read):
    with pytest.raises(ConfigError, match=r"^line 1: put quotes round a value that has a comma$"):
        read("mqtt: {username: me, password: hunter,2}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * 1_000_001, "larger than the limit"),
        ("name: " + "[" * 100_000, "nested deeper|nesting depth"),
        ("a: &a0 [x]\n" + "".join(f"a: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)), "more than the limit"),
        ("a: &a0 [x]\n" + "".join(f"a: &a{n + 1} [*a{n}]\n" for n in range(500)), "nested deeper"),
        ("name: &a [*a]", "nested deeper"),
        ("name: Küche".encode("cp1252"), "line 1: not UTF-8"),
        ("name: a\0", "control character"),
    ],
    ids=["size", "nesting", "alias bomb", "alias chain", "cycle", "encoding", "nul"],
)
def test_a_file_past_the_limits_is_refused(read, text, message):
    with pytest.raises(ConfigError, match=message):
        read(text)


def test_the_environment_overrides_any_key(read):
    config = read(
        CLEAN,
        HANDCUE_NAME="den",
        HANDCUE_MQTT__PORT="2000",
        HANDCUE_MQTT__HOST="",
        HANDCUE_WAKE__ENABLED="no",
        HANDCUE_DEVICES__TV__ENTITY_ID="media_player.den",
        HANDCUE_TRACKING__ZONES="[{left: 0.5}]",
        HANDCUE_PORT="set by something else",
    )
    assert (config.name, config.mqtt.port, config.mqtt.host, config.wake.enabled) == (
        "den",
        2000,
        "broker.local",
        False,
    )
    assert (config.devices["tv"].entity_id, config.tracking.zones[0].left) == ("media_player.den", 0.5)


@pytest.mark.parametrize(
    ("name", "message"), [("HANDCUE_MQTT__PORT", "valid integer"), ("HANDCUE_MQTT__PROT", "'port'")]
)
def test_a_wrong_override_is_refused_by_its_variable(read, name, message):
    with pytest.raises(ConfigError, match=f"^{name}: .*{message}"):
        read(CLEAN, **{name: "x"})


def test_tls_changes_the_default_port_and_is_verified_by_default(read):
    mqtt = read("mqtt: {tls: yes}").mqtt
    assert (mqtt.port, mqtt.verify) == (8883, True)


def test_mappings_keep_their_ids_when_others_come_and_go(read):
    more = CLEAN.replace("mappings:\n", "mappings:\n  - {gesture: fist, device: tv, command: mute}\n")
    assert read(more).mappings[1].id == read(CLEAN).mappings[0].id != read(more).mappings[0].id


def test_a_copied_line_does_not_share_its_id(read):
    line = "  - {{gesture: {}, device: tv, command: mute, id: same}}\n"
    assert len({mapping.id for mapping in read(CLEAN + line.format("fist") + line.format("ok")).mappings}) == 3


@pytest.mark.parametrize("opener", [load_config, ConfigStore])
def test_a_missing_file_is_an_error_rather_than_the_defaults(tmp_path, opener):
    with pytest.raises(ConfigError, match=r"gone\.yaml: cannot read the config: No such file"):
        opener(tmp_path / "gone.yaml")
