"""Short sounds from the machine's own speaker."""
