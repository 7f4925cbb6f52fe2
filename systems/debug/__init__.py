"""Overlays that show how the game works."""
