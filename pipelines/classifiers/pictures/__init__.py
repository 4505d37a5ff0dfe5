"""Pose recognisers that judge the hand's pixels, one module each, behind `model.PictureModel`."""
