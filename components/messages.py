"""The commands and events that every mode of play shares."""

from dataclasses import dataclass, field
from typing import Any

from components.features import Landmarks, Reverts, River, Road, Site, States
from components.grid import HexPos, Orientation, Place
from components.saving import saved_as


class Command:
    """Base of what a player, a bot or a replay asks for: the only way that play changes."""


class Beat:
    """Base of events that wait until all others have settled, and until the window has caught up.

    One step of a walk asks for the next with a beat, so that what the step set off comes first.
    """


@saved_as("stage")
@dataclass(frozen=True)
class Stage(Beat):
    """One of the stages of a turn's end. It comes when the one before has settled, beats and all."""

    name: str


@saved_as("reload_rules")
@dataclass(frozen=True)
class ReloadRules(Command):
    """Carries the merged rules, so that a replay needs no files."""

    document: dict[str, Any]


@saved_as("start")
@dataclass(frozen=True)
class Start(Command):
    """Begins a new game. Only the commands that set it up come before it, and a loaded game is past it."""


@saved_as("tick")
@dataclass(frozen=True)
class Tick(Command):
    """One step of real time. The window sends it at a fixed rate, so play never needs the clock."""


@saved_as("pass_turn")
@dataclass(frozen=True)
class PassTurn(Command):
    """Lets a turn pass: the land changes, and mods' systems that run by turns do."""


@saved_as("lay_tiles")
@dataclass(frozen=True)
class LayTiles(Command):
    """Puts a drawn map into the world: each hex with its terrain."""

    tiles: tuple[tuple[HexPos, str], ...]
    sites: tuple[tuple[HexPos, Site], ...] = ()
    rivers: tuple[tuple[HexPos, River], ...] = ()
    landmarks: Landmarks = field(default_factory=Landmarks)
    orientation: Orientation | None = field(default=None, compare=False)
    states: tuple[tuple[HexPos, States], ...] = ()
    roads: tuple[tuple[HexPos, Road], ...] = ()
    reverts: tuple[tuple[HexPos, Reverts], ...] = ()


@dataclass(frozen=True)
class TurnEnded:
    """A turn has passed, with all its stages."""


@dataclass(frozen=True)
class Checkpoint:
    """A good moment to save. The window does so when play has settled."""


@dataclass(frozen=True)
class RulesChanged:
    pass


@dataclass(frozen=True)
class TilesWanted:
    """Asks for tiles from the endless world."""

    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class GrowthDue:
    """A spawn point has been tagged Growing. The event makes the next command wait until its tile has grown."""


@dataclass(frozen=True)
class TileGrown:
    pos: HexPos


@dataclass(frozen=True)
class TileRemoved:
    """`components` are those that the tile had."""

    pos: HexPos
    components: tuple[object, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class TerrainChanged:
    pos: HexPos
    old: str
    new: str
    by_growth: bool = False


@dataclass(frozen=True)
class TracesChanged:
    """The States, Reverts or Changed of these tiles have changed. `before` has those that each had."""

    hexes: tuple[HexPos, ...]
    before: tuple[tuple[object, ...], ...]


@dataclass(frozen=True)
class LandChanged:
    """A `[change.ID]` has fired on these tiles."""

    rule: str
    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class LookChanged:
    """The Sprite, Site, River, Road or Coat of these tiles has changed. `before` has each tile's former components."""

    hexes: tuple[HexPos, ...]
    before: tuple[tuple[object, ...], ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class FogChanged:
    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class Notice:
    """A line for the player, shown for a few seconds."""

    text: str


@dataclass(frozen=True)
class FloatingText:
    """A few words that rise from a place, if it is in view."""

    place: Place
    text: str
    color: str = "text"


@dataclass(frozen=True)
class Sound:
    """Plays the file of this name, without its suffix, from a folder `sounds`."""

    name: str


@dataclass(frozen=True)
class Animate:
    """Plays an `[animation.ID]` on a place, if that is in view. Its missile comes from `source`."""

    name: str
    place: Place
    source: Place | None = None


def changed_hexes(events: list[object]) -> list[HexPos]:
    """The hexes that look different after these events."""
    hexes = []
    for event in events:
        if isinstance(event, TileGrown | TileRemoved | TerrainChanged):
            hexes.append(event.pos)
        elif isinstance(event, LookChanged | TracesChanged | FogChanged):
            hexes += event.hexes
    return hexes
