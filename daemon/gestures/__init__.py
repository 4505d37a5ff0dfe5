"""The gestures that this home has. Those that the user has taught are kept as recordings beside the config."""
