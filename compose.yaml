# docker compose up --detach --build
# docker compose exec handcue handcue link --config config.yaml
services:
  handcue:
    build: .
    restart: unless-stopped
    init: true
    ports:
      - "8484:8484"
    volumes:
      - config:/config
      # With the first rule below this lets in video devices, also one that is plugged in or renumbered later.
      - /dev:/host/dev:ro
      # For the sounds, with the second rule.
      - /dev/snd:/dev/snd:ro
    device_cgroup_rules:
      - "c 81:* rw"
      - "c 116:* rw"
    read_only: true
    tmpfs:
      - /tmp
      # Docker brings along what is mounted under the host's /dev. These cover its shared memory, terminals and queues.
      - /host/dev/shm
      - /host/dev/pts
      - /host/dev/mqueue
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  config:
