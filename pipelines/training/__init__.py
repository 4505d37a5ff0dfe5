"""The recipe, augmentation, fitting and scoring. The daemon's process never imports this."""
