"""The engine's functions for reading and changing the land, one hex at a time or as numpy arrays."""
