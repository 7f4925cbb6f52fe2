"""A tile is an entity with HexPos, Terrain and Sprite. The components are frozen, so that tiles can share them."""

import re
from dataclasses import dataclass

from components.grid import HexPos
from components.rules.land_rules import HIGHEST_LEVEL, LOWEST_LEVEL
from components.saving import saved_as


@saved_as("terrain")
@dataclass(frozen=True, slots=True)
class Terrain:
    """What a tile is to the rules. `id` names a `[terrain.ID]` table."""

    id: str


@saved_as("sprite")
@dataclass(frozen=True, slots=True)
class Sprite:
    """What a tile looks like. Each Terrain brings a default Sprite, which you can replace with your own."""

    color: str
    props: tuple[str, ...] = ()
    rare_props: tuple[str, ...] = ()
    picture: str | None = None
    shore: str | None = None
    pictures: tuple[str, ...] = ()
    # The picture reaches so many pixels beyond the hex at the left, top, right and bottom.
    overhang: tuple[float, ...] | None = None
    height: int = 0
    # The zoomed-out map marks a tile that stands out with its first prop.
    stands_out: bool = False

    def __post_init__(self) -> None:
        for color in (self.color, self.shore or self.color):
            if not re.fullmatch("#([0-9a-fA-F]{3}){1,2}", str(color)):
                raise ValueError(f'{color!r} is not a colour for a Sprite: write "#rrggbb"')
        if not all(isinstance(names, tuple) for names in (self.props, self.rare_props, self.pictures)):
            raise TypeError('A Sprite takes its props and pictures as tuples, such as props=("oak",)')
        if not LOWEST_LEVEL <= self.height <= HIGHEST_LEVEL:
            raise ValueError(f"A Sprite's height must be from {LOWEST_LEVEL} to {HIGHEST_LEVEL}, not {self.height}")


@saved_as("spawn_point")
@dataclass(frozen=True, slots=True)
class SpawnPoint:
    """A hex on which a tile can grow. `parent` is the neighbouring hex whose terrain the tile may inherit."""

    parent: HexPos | None = None


@saved_as("growing")
@dataclass(frozen=True, slots=True)
class Growing:
    """A game's rules put this tag on a spawn point, and the generation system then turns that entity into a tile."""


@dataclass(frozen=True, slots=True)
class Hovered:
    """The picking system keeps this tag on the tile under the pointer."""


@dataclass(frozen=True, slots=True)
class Redraw:
    """A tile gets this tag when its look changes, and the render system takes the tag off."""


# These tags belong to the window, so no save holds them.
VIEW_TAGS = (Hovered, Redraw)
