"""The operating system: files, memory, the error stream and systemd."""
