"""Shaping the land: the hand, planting, fire, and what the player can foresee of them."""
