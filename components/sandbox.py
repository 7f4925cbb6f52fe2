"""The sandbox's commands."""

from dataclasses import dataclass

from components.grid import HexPos
from components.messages import Command


@dataclass(frozen=True)
class Grow(Command):
    """A child on each free spawn point of this tile."""

    pos: HexPos


@dataclass(frozen=True)
class GrowFrontier(Command):
    """A child on every free spawn point of the map."""
