"""Migrates a save of any released version to the current format, one version at a time.

A migration works on plain data. It must not use the game's classes or rules files, because those keep changing and
the migration must keep giving the same result.
"""

from game.saves.migrations import from_version_1, from_version_2
from game.saves.packing import Json

_UPGRADES = {1: from_version_1.upgrade, 2: from_version_2.upgrade}
VERSION = max(_UPGRADES) + 1


def migrate(game: Json, version: int) -> None:
    """Changes the unpacked contents of a save in place, from the format `version` to the current format."""
    for old_version in range(version, VERSION):
        _UPGRADES[old_version](game)
