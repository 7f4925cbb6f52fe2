"""Land that acts: its changes from turn to turn, and what ground does to actors. See docs/changes.md."""

from systems.land.land_effects import LandEffect

__all__ = ["LandEffect"]
