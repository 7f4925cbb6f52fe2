"""A tile is an entity with a HexPos, a Terrain and a Sprite.

The components are frozen, so that many tiles can share one instance. To change a tile, add a new component to it.
"""

import re
from dataclasses import dataclass

from components.grid import HexPos
from components.rules.land_rules import MAX_HEIGHT, MIN_HEIGHT
from components.saving import saved_as


@saved_as("terrain")
@dataclass(frozen=True, slots=True)
class Terrain:
    """A tile's kind of ground, such as `Terrain("forest")`. `id` names a `[terrain.ID]` table of the rules.

    Any entity with a `HexPos` and a `Terrain` is a tile. Adding another `Terrain` to it changes the ground.
    """

    id: str


@saved_as("sprite")
@dataclass(frozen=True, slots=True)
class Sprite:
    """The look of a tile. A tile gets a default Sprite with each new `Terrain`, unless `create_entity` is given both.

    A Sprite that you add yourself is saved, and stays until the terrain changes. Remove it to get the default back.
    """

    color: str
    """The colour of the ground, as "#rrggbb"."""
    props: tuple[str, ...] = ()
    """The ids of the `[prop.ID]` drawings that stand on the tile, such as trees."""
    rare_props: tuple[str, ...] = ()
    """The ids of rare props. One tile in three gets one of these in addition to `props`."""
    picture: str | None = None
    """A picture for the ground. It must be one that some terrain in the rules uses."""
    shore: str | None = None
    """For water: the colour of the foam that is drawn beside tiles that have no `shore`."""
    pictures: tuple[str, ...] = ()
    """Several ground pictures to use in place of `picture`. A given hex always picks the same one."""
    overhang: tuple[float, ...] | None = None
    """How many pixels of the ground picture lie outside the hex, at the left, top, right and bottom."""
    height: int = 0
    """The height at which the tile is drawn, from -2 to 6, where 0 is level ground. It has no effect on play."""
    stands_out: bool = False
    """If true, the zoomed-out map marks the tile with its first prop."""

    def __post_init__(self) -> None:
        for color in (self.color, self.shore or self.color):
            if not re.fullmatch("#([0-9a-fA-F]{3}){1,2}", str(color)):
                raise ValueError(f'{color!r} is not a colour for a Sprite: write "#rrggbb"')
        if not all(isinstance(names, tuple) for names in (self.props, self.rare_props, self.pictures)):
            raise TypeError('A Sprite takes its props and pictures as tuples, such as props=("oak",)')
        if not MIN_HEIGHT <= self.height <= MAX_HEIGHT:
            raise ValueError(f"A Sprite's height must be from {MIN_HEIGHT} to {MAX_HEIGHT}, not {self.height}")


@saved_as("spawn_point")
@dataclass(frozen=True, slots=True)
class SpawnPoint:
    """Marks an entity's `HexPos` as a bare hex on which a tile can grow. The tile grows once `Growing` is added too.

    `parent` is the hex of a neighbouring tile, whose terrain the new tile may inherit. With None, the terrain is picked
    at random, according to each terrain's `weight`. A spawn point is deleted if another tile appears on its hex.
    """

    parent: HexPos | None = None


@saved_as("growing")
@dataclass(frozen=True, slots=True)
class Growing:
    """A tag that a game puts on a `SpawnPoint`. The generation system then turns that same entity into a tile."""


@dataclass(frozen=True, slots=True)
class Hovered:
    """A tag that the picking system keeps on the tile under the pointer. It is not saved.

    Gameplay systems must not read it, or a replay would differ from the game.
    """


@dataclass(frozen=True, slots=True)
class Redraw:
    """A tag that stays on a changed tile until the render system has redrawn the tile. It is not saved.

    Gameplay systems must not read it, or a replay would differ from the game.
    """


# These tags exist only while there is a window, so saves leave them out.
VIEW_TAGS = (Hovered, Redraw)
