"""The commands and the request of the world view, which shows the generated world while a modder edits its rules."""

from dataclasses import dataclass

from components.grid import HexPos
from components.messages import Command, LayTiles

# A patch is a square of hexes in axial coordinates, and is named by its column and its row.
Patch = tuple[int, int]


@dataclass(frozen=True)
class GrowPatches(Command):
    """A command to create the tiles of the patches in `grow`, and to delete the tiles of those in `forget`."""

    grow: tuple[Patch, ...]
    forget: tuple[Patch, ...] = ()


@dataclass(frozen=True)
class GrowFirstView(Command):
    """A command to create the tiles on just these hexes. It is quicker to draw than the whole patches round them."""

    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class EditMap:
    """A request to the window to leave the current game, and to open these tiles in the editor."""

    tiles: LayTiles
