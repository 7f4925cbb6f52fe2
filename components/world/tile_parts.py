"""What a tile is made of. All of it is frozen, so that tiles can share values."""

from dataclasses import dataclass

from components.saving import saved_as


@saved_as("terrain")
@dataclass(frozen=True, slots=True)
class Terrain:
    """Names a `[terrain.ID]` table of the rules. Only `set_terrain` changes it."""

    id: str


@saved_as("sprite")
@dataclass(frozen=True, slots=True)
class Sprite:
    """What to draw for a tile. It follows from the terrain."""

    color: str
    props: tuple[str, ...] = ()
    rare_props: tuple[str, ...] = ()
    picture: str | None = None
    shore: str | None = None
    pictures: tuple[str, ...] = ()
    # Left, top, right and bottom.
    overhang: tuple[float, ...] | None = None
    height: int = 0
    # Whether the far view marks it with its first prop.
    stands_out: bool = False


@saved_as("river")
@dataclass(frozen=True, slots=True)
class River:
    """Water on a tile. Sides are numbered as in `HexPos.neighbors()`; with no outflow on land, it is a pond.

    `flow` is how many springs feed it.
    """

    inflows: tuple[int, ...]
    outflow: int | None
    pond: bool = False
    flow: int = 1


@saved_as("site")
@dataclass(frozen=True, slots=True)
class Site:
    """`id` names a `[site.ID]` table of the rules. `name` is this very place's, if it has one."""

    id: str
    name: str = ""


@saved_as("road")
@dataclass(frozen=True, slots=True)
class Road:
    """`id` names a `[road.ID]` table of the rules. It leaves the tile by these sides."""

    id: str
    sides: tuple[int, ...] = ()


@saved_as("states")
@dataclass(frozen=True, slots=True)
class States:
    """The `[state.ID]` tables that lie on a tile. Each of `timers` sets or clears one at the end of a turn."""

    ids: tuple[str, ...]
    timers: tuple[tuple[str, int], ...] = ()


@saved_as("reverts")
@dataclass(frozen=True, slots=True)
class Reverts:
    """Each step is a terrain that the tile goes back to, and the turn at whose end it does. The soonest is first."""

    steps: tuple[tuple[str, int], ...]


@saved_as("changed")
@dataclass(frozen=True, slots=True)
class Changed:
    """The `[change.ID]` that last changed a tile. With none, a change's time had run out."""

    rule: str
    turn: int


# What the land's changes leave on a tile.
TRACES = (States, Reverts, Changed)


@saved_as("wild")
@dataclass(frozen=True, slots=True)
class Wild:
    """On a tile that grew from a parent and has not been painted, so that new rules regrow it."""


@dataclass(frozen=True, slots=True)
class Birth:
    """What stood beside a hex when it grew, side by side, and on which side its parent was."""

    beside: tuple[str | None, ...]
    parent_side: int | None

    @property
    def parent(self) -> str | None:
        return None if self.parent_side is None else self.beside[self.parent_side]
