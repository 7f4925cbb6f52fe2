"""Takes a save of any released version to the current one, a version at a time.

A migration works on plain data. It reads none of the game's classes or rules files, so that it outlives any change
to them.
"""

from game.saves.encoding import Json
from game.saves.migrations import from_version_1, from_version_2

_UPGRADES = {1: from_version_1.upgrade, 2: from_version_2.upgrade}
VERSION = max(_UPGRADES) + 1


def migrate(game: Json, version: int) -> None:
    """Changes `game`, which was saved in this version, in place."""
    for old_version in range(version, VERSION):
        _UPGRADES[old_version](game)
