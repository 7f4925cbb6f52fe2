"""Tiled's hexagonal maps, in both directions. Inside, a map is always in the shape of Tiled's JSON."""
