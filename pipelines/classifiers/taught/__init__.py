"""Gestures learned from a few examples: each example is a template, and movement is matched to it by time warping."""
