"""The plugin for land that changes from turn to turn, and for ground that affects the actors who stand on it.

Both are defined in TOML, with `[change.ID]`, `on_enter` and `on_rest`. See docs/changes.md.
"""

from systems.land.land_plugin import LandEffect
from systems.land.land_view import land_facts

__all__ = ["LandEffect", "land_facts"]
