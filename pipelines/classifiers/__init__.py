"""Looks in, probabilities out: KATH, taught gestures and the picture methods."""
