"""Overlays that show how the game works: diagrams of the hex maths, why a tile is as it is, and an inspector."""
