"""The running daemon: the frame worker, what becomes of its events, and the threads that follow the config."""
