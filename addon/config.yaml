name: handcue
version: "0.1.0"
slug: handcue
description: Operate your appliances with hand gestures in front of a camera
arch:
  - aarch64
  - amd64
video: true
services:
  - mqtt:need
map:
  - app_config:rw
ports:
  8484/tcp: 8484
ports_description:
  8484/tcp: The page and the API
webui: https://[HOST]:[PORT:8484]/
watchdog: tcp://[HOST]:[PORT:8484]
options:
  token: null
schema:
  token: password
