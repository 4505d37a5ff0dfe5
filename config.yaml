# handcue's settings. A line that starts with "# " and looks like a key shows the default: remove the "# " to change it.
# Edits take effect when you save. The web page writes to this file too, and keeps your comments.
# `handcue check --config config.yaml` finds mistakes. docs/configuration.md lists every key.
version: 1

name: living_room  # this camera in Home Assistant and on MQTT (handcue/living_room); give each camera its own

camera:
  source: auto     # the first camera found; or /dev/v4l/by-id/..., picamera, rtsp://..., http://...
  mirrored: false  # true if text reads backwards in the picture
  # rotation: 0    # 90, 180 or 270 degrees clockwise, for a camera that is not upright
  # aspect: auto   # or 16:9, 4:3 ...: the true shape, if people look too thin or too wide

mqtt:
  host: localhost  # the broker that Home Assistant uses, such as homeassistant.local
  # port: 1883     # 8883 with TLS
  # username:
  # password:
  # tls: false

http:
  host: 127.0.0.1  # 0.0.0.0 opens the page to your home network, over HTTPS; it always needs the token
  port: 8484
  # picture: true  # false never shows the camera's picture on the page, only the hand's skeleton

wake:
  enabled: true    # false obeys gestures at any time, including those made in conversation
  # gesture: palm
  # hold: 0.5      # seconds
  # stay_awake: 6  # idle seconds before it sleeps

recognition:
  sensitivity: 0.5  # 0 to 1; higher accepts sloppier gestures, and makes more mistakes

# Short sounds from this machine's speaker. docs/household.md also has toasts, lights, the child lock, undo and history.
feedback:
  sound: true
  # volume: 0.5

# Nothing is operated until you add devices and mappings, here or on the page. To take the examples below, remove
# the "# " before them and put in your own entities. Each entity must also be picked in handcue's automation in
# Home Assistant (docs/home-assistant.md). docs/appliances.md has every type and command, and how to reach
# Zigbee2MQTT, Tasmota, Valetudo or any MQTT topic without Home Assistant.
devices:
  # tv: {type: tv, entity_id: media_player.living_room, remote: remote.living_room, max_volume: 60}
  # ac: {type: air_conditioner, entity_id: climate.hvac}
  # vacuum: {type: vacuum, entity_id: vacuum.downstairs}

# These are the mappings that handcue suggests for those three. A TV that is on is selected at waking; two or three
# fingers select another appliance until handcue sleeps. On each, a drag moves the level, the thumbs switch on and off,
# and OK pauses. A raised finger is the TV's pad. docs/appliances.md also has step sizes, and conditions such as
# when: {entity_id: media_player.living_room, state: playing, after: "18:00"}
mappings:
  # - {gesture: one, device: tv, command: select, at_wake: when_on}
  # - {gesture: drag_vertical, device: tv, command: set_volume, when_selected: true}
  # - {gesture: drag_horizontal, device: tv, command: seek, when_selected: true}
  # - {gesture: ok, device: tv, command: play_pause, when_selected: true}
  # - {gesture: call, device: tv, command: mute, when_selected: true}
  # - {gesture: thumb_up, device: tv, command: turn_on, when_selected: true}
  # - {gesture: thumb_down, device: tv, command: turn_off, when_selected: true}
  # - {gesture: rock, device: tv, command: channel_up, when_selected: true}
  # - {gesture: pad_up, device: tv, command: up}
  # - {gesture: pad_down, device: tv, command: down}
  # - {gesture: pad_left, device: tv, command: left}
  # - {gesture: pad_right, device: tv, command: right}
  # - {gesture: pad_ok, device: tv, command: ok}
  # - {gesture: pad_back, device: tv, command: back}

  # - {gesture: two, device: ac, command: select}
  # - {gesture: drag_vertical, device: ac, command: set_temperature, when_selected: true}
  # - {gesture: thumb_up, device: ac, command: turn_on, when_selected: true}
  # - {gesture: thumb_down, device: ac, command: turn_off, when_selected: true}
  # - {gesture: rock, device: ac, command: next_mode, when_selected: true}

  # - {gesture: three, device: vacuum, command: select}
  # - {gesture: thumb_up, device: vacuum, command: start, when_selected: true}
  # - {gesture: thumb_down, device: vacuum, command: dock, when_selected: true}
  # - {gesture: ok, device: vacuum, command: pause, when_selected: true}
