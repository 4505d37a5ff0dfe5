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

# Nothing is operated until you add devices and mappings, here or on the page. To take the examples below, remove
# the "# " before them and put in your own entities. Each entity must also be picked in handcue's automation in
# Home Assistant (docs/home-assistant.md). docs/appliances.md has every type and command, and how to reach
# Zigbee2MQTT, Tasmota, Valetudo or any MQTT topic without Home Assistant.
devices:
  # tv: {type: tv, entity_id: media_player.living_room}
  # ac: {type: air_conditioner, entity_id: climate.hvac}
  # vacuum: {type: vacuum, entity_id: vacuum.downstairs}

# These are the mappings that handcue suggests for those three. One, two or three fingers select an appliance, and
# the same swipes then operate that one until handcue sleeps. The thumb, circles and OK need no selecting.
mappings:
  # - {gesture: thumb_up, device: tv, command: volume_up, repeat: true}
  # - {gesture: thumb_down, device: tv, command: volume_down, repeat: true}
  # - {gesture: one, device: tv, command: select}
  # - {gesture: swipe_up, device: tv, command: volume_up, when_selected: true}
  # - {gesture: swipe_down, device: tv, command: volume_down, when_selected: true}
  # - {gesture: push, device: tv, command: power, when_selected: true}
  # - {gesture: fist, device: tv, command: mute, when_selected: true}
  # - {gesture: swipe_right, device: tv, command: channel_up, when_selected: true}
  # - {gesture: swipe_left, device: tv, command: channel_down, when_selected: true}

  # - {gesture: circle_cw, device: ac, command: temperature_up}
  # - {gesture: circle_ccw, device: ac, command: temperature_down}
  # - {gesture: two, device: ac, command: select}
  # - {gesture: swipe_up, device: ac, command: temperature_up, when_selected: true}
  # - {gesture: swipe_down, device: ac, command: temperature_down, when_selected: true}
  # - {gesture: swipe_right, device: ac, command: next_mode, when_selected: true}
  # - {gesture: swipe_left, device: ac, command: next_fan_speed, when_selected: true}
  # - {gesture: push, device: ac, command: power, when_selected: true}

  # - {gesture: ok, device: vacuum, command: start}
  # - {gesture: three, device: vacuum, command: select}
  # - {gesture: swipe_up, device: vacuum, command: start, when_selected: true}
  # - {gesture: swipe_down, device: vacuum, command: dock, when_selected: true}
  # - {gesture: push, device: vacuum, command: pause, when_selected: true}
