"""Shaping the land: the hand of seeds, and planting them."""
