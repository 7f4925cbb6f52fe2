"""The things that may lie on the map besides terrain: rivers, sites, roads, tile states and a drawn map's landmarks.

The tile components here are frozen, so that many tiles can share one instance.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from components.grid import HexPos
from components.saving import saved_as

MAX_NAME_LENGTH = 200
# Control characters, line breaks, and the other characters that an XML file cannot hold.
UNWRITABLE_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_ORIGIN = HexPos(0, 0)


@saved_as("river")
@dataclass(frozen=True, slots=True)
class River:
    """A tile's stretch of river. Sides are numbered 0 to 5, in the order of `HexPos.neighbors()`."""

    inflows: tuple[int, ...]
    """The sides by which water enters the tile."""
    outflow: int | None
    """The side by which water leaves the tile, or None where the river ends."""
    pond: bool = False
    """True if the river ends in a pond on this tile, and not in a sea or a lake."""
    flow: int = 1
    """How many springs feed this stretch. A greater flow is drawn wider."""


@saved_as("site")
@dataclass(frozen=True, slots=True)
class Site:
    """A place of interest on a tile, such as a village or a ruin."""

    id: str
    """The kind of site. It names a `[site.ID]` table of the rules."""
    name: str = ""
    """The proper name of this one place, such as "Ashford", if it has one."""


def sanitize_name(text: str) -> str:
    r"""Returns a site's name as a single short line that every map format can hold.

    >>> sanitize_name(" Oak\nham\x00")
    'Oak ham'
    """
    return UNWRITABLE_CHARACTERS.sub(" ", text).strip()[:MAX_NAME_LENGTH].strip()


@saved_as("road")
@dataclass(frozen=True, slots=True)
class Road:
    """A tile's stretch of road."""

    id: str
    """The kind of road. It names a `[road.ID]` table of the rules."""
    sides: tuple[int, ...] = ()
    """The sides by which the road leaves the tile, numbered 0 to 5 in the order of `HexPos.neighbors()`."""


@saved_as("states")
@dataclass(frozen=True, slots=True)
class States:
    """A component with a tile's states, such as "burning", on top of its terrain. `set_state` adds or removes one."""

    ids: tuple[str, ...]
    """The ids of `[state.ID]` tables of the rules."""
    timers: tuple[tuple[str, int], ...] = ()
    """Pairs of (tile state id, turn number). Each pair switches that state on or off when that turn ends."""


@saved_as("reverts")
@dataclass(frozen=True, slots=True)
class Reverts:
    """A component that lists the terrains to which a tile will return when its temporary terrains expire."""

    steps: tuple[tuple[str, int], ...]
    """Pairs of (terrain id, turn number), soonest first. When that turn ends, the tile returns to that terrain."""


@saved_as("changed")
@dataclass(frozen=True, slots=True)
class Changed:
    """A component that records which `[change.ID]` rule last changed a tile, and in which turn.

    `rule` is "" if the tile last changed because a temporary change expired.
    """

    rule: str
    turn: int


# A tile's "traces" are the components that `[change.ID]` rules leave on it.
TRACE_COMPONENTS = (States, Reverts, Changed)


@saved_as("wild")
@dataclass(frozen=True, slots=True)
class Wild:
    """The editor's tag for a tile that was generated and never painted.

    A reload of the rules regenerates such tiles.
    """


@dataclass(frozen=True, slots=True)
class BirthContext:
    """The neighbouring terrains of a hex at the moment when its tile grew. They limit which terrains it could get."""

    beside: tuple[str | None, ...]
    """The terrain id on each of the six sides, or None where there was no tile yet."""
    parent_side: int | None
    """The side (0 to 5) of the parent, which is the neighbour that this tile grew from, or None if it had no parent."""

    @property
    def parent(self) -> str | None:
        """Returns the terrain id of the parent tile, or None if the tile had no parent."""
        return None if self.parent_side is None else self.beside[self.parent_side]


@saved_as("landmarks")
@dataclass(frozen=True)
class Landmarks:
    """A resource with the start hex and the numbered marks, such as "flag 2", that were placed in the map editor.

    Outside the editor, a game has this resource only if it began on a drawn map, so ask for it with `try_resource`.
    """

    start: HexPos | None = None
    """The hex on which the player starts, if the map has one."""
    marks: tuple[tuple[str, HexPos], ...] = ()
    """Pairs of (kind of mark, hex), in the order in which they were placed. `app.add_mark` declares a kind."""
    center: HexPos = _ORIGIN
    """The hex around which to look for a start, if the map has none."""

    def of(self, kind: str) -> tuple[HexPos, ...]:
        """Returns the hexes of all marks of one kind, in order."""
        return tuple(pos for name, pos in self.marks if name == kind)

    def numbered(self) -> list[tuple[HexPos, str]]:
        """Returns pairs of (hex, label) for the start and then each mark. A label reads like "start" or "flag 2"."""
        labelled = [(self.start, "start")] if self.start else []
        for kind, pos in self.marks:
            number = self.of(kind).index(pos) + 1
            labelled.append((pos, f"{kind} {number}"))
        return labelled

    def only(self, keeps: Callable[[HexPos], object]) -> "Landmarks":
        """Returns a copy that drops the start and any mark whose hex fails the test `keeps(pos)`."""
        start = self.start if self.start and keeps(self.start) else None
        marks = tuple((kind, pos) for kind, pos in self.marks if keeps(pos))
        return Landmarks(start, marks, self.center)
