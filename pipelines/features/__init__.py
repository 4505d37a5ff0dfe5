"""From landmarks to numbers: a hand's shape, and its movement as channels through time."""
