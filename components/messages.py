"""The commands and events that every game mode shares.

A command is a request from a player, a bot or a replay. An event is a report from a system.
Systems read both kinds with `inbox`.
"""

from dataclasses import dataclass, field
from typing import Any

from components.features import Landmarks, Reverts, River, Road, Site, States
from components.grid import HexPos, Orientation, Place
from components.saving import saved_as


class Command:
    """The base class of everything that a player, a bot or a replay can ask for. Subclass it as a frozen dataclass.

    The game's state changes only through commands, so a game can be saved, replayed and tested without a window.
    Systems in the phases "rules" and "generation" get one command at a time, once no event is pending.
    """


class Beat:
    """The base class of events that wait until all other events are handled and all markers have stopped moving.

    Use a beat to show a sequence one step at a time. For example, each step of a walk emits a beat that triggers the
    next step, so the consequences of one step are handled before the next begins. In a real-time game, beats do not
    wait for markers.
    """


@saved_as("start")
@dataclass(frozen=True)
class Start(Command):
    """The command that begins a new game. Create your first entities when it arrives, as `build(app)` is too early.

    Only setup commands, such as the one that loads a drawn map, come before `Start`. A game that is loaded from a save
    does not get `Start` again.
    """


@saved_as("tick")
@dataclass(frozen=True)
class Tick(Command):
    """The command for one step of a real-time game. After `app.add_tick`, the window sends it at a fixed rate.

    Gameplay systems count ticks and never read the clock, so a game plays the same at any frame rate.
    """


@saved_as("pass_turn")
@dataclass(frozen=True)
class PassTurn(Command):
    """The command that ends one turn in the editor, where Space sends it. The end-of-turn stages run as usual."""


@saved_as("undo")
@dataclass(frozen=True)
class Undo(Command):
    """The command that takes back the latest command. It works in the editor, and in a game after `app.add_undo`.

    If there is nothing to take back, a `Notice` says why. The systems of a game do not get this command.
    """


@saved_as("reload_rules")
@dataclass(frozen=True)
class ReloadRules(Command):
    """The command that replaces the rules. `document` holds all new rules as parsed TOML, so replays need no files."""

    document: dict[str, Any]


@saved_as("lay_tiles")
@dataclass(frozen=True)
class LayTiles(Command):
    """The command that puts a drawn map into the world. `tiles` pairs each hex with the id of its terrain."""

    tiles: tuple[tuple[HexPos, str], ...]
    sites: tuple[tuple[HexPos, Site], ...] = ()
    rivers: tuple[tuple[HexPos, River], ...] = ()
    landmarks: Landmarks = field(default_factory=Landmarks)
    orientation: Orientation | None = field(default=None, compare=False)
    states: tuple[tuple[HexPos, States], ...] = ()
    roads: tuple[tuple[HexPos, Road], ...] = ()
    reverts: tuple[tuple[HexPos, Reverts], ...] = ()


@saved_as("stage")
@dataclass(frozen=True)
class Stage(Beat):
    """This event starts one stage of the processing at the end of a turn, such as "rest" or "land".

    Test for it with `in_stage(name)`.

    `end_turn()` leads to one Stage for each name given to `app.add_stage`. A stage starts only when all events and
    beats of the previous stage have been handled.
    """

    name: str


@dataclass(frozen=True)
class TurnEnded:
    """This event reports that a turn is over. It follows the last `Stage` of that turn.

    When systems get it, `Turn.number` is already the number of the next turn.
    """


@dataclass(frozen=True)
class Undone:
    """This event reports that `Undo` has taken back a command, so anything that is shown of the game may be outdated.

    A system that draws can refresh itself on this event. A gameplay system must change nothing in response.
    """


@dataclass(frozen=True)
class Checkpoint:
    """An event to emit at a good moment to save. The window saves the game as soon as no event is pending."""


@dataclass(frozen=True)
class RulesChanged:
    """This event reports that the rules have been replaced, as on a hot reload. `rules()` now returns the new ones."""


@dataclass(frozen=True)
class TilesWanted:
    """This event asks the world generator to create the tiles on these hexes."""

    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class GrowthDue:
    """This event reports that a spawn point (a bare hex on which a tile can grow) was tagged `Growing`.

    Because a pending event holds commands back, the next command waits until the tile has grown.
    """


@dataclass(frozen=True)
class TileGrown:
    """This event reports that a tile has appeared on `pos`. It may have been generated, created or moved there."""

    pos: HexPos


@dataclass(frozen=True)
class TileRemoved:
    """This event reports that the tile on `pos` was deleted or moved away. `components` are those that the tile had."""

    pos: HexPos
    components: tuple[object, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class TerrainChanged:
    """This event reports that the tile on `pos` has changed its terrain from `old` to `new`, both terrain ids."""

    pos: HexPos
    old: str
    new: str
    by_growth: bool = False
    """True if generation changed the terrain, or the change is temporary.

    The editor then does not treat the tile as painted by the user.
    """


@dataclass(frozen=True)
class TracesChanged:
    """This event reports that tiles have gained, lost or changed a `States`, `Reverts` or `Changed` component.

    Those three components are called a tile's traces, because `[change.ID]` rules leave them behind.
    """

    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class LandChanged:
    """This event reports that a `[change.ID]` rule has fired on these hexes. `rule` is the id of that rule."""

    rule: str
    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class LookChanged:
    """This event reports that the `Sprite`, `Site`, `River`, `Road` or `Coat` of these tiles has changed."""

    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class FogChanged:
    """This event reports that the fog of war has lifted from these hexes, or returned to them."""

    hexes: tuple[HexPos, ...]
    faction: str | None = None
    """The faction whose fog has changed, or None for the shared fog."""


@dataclass(frozen=True)
class Notice:
    """An event that shows a line of text at the top of the window for a few seconds. Gameplay systems emit it."""

    text: str
    place: Place | None = None
    """If given, only a player who has this place in view gets the notice."""
    faction: str | None = None
    """If given, only this faction's player gets the notice."""


@dataclass(frozen=True)
class FloatingText:
    """An event that makes a few words, such as "+3", rise from `place` and fade, if that place is in view.

    Gameplay systems emit it. `color` is "#rrggbb" or a name from the theme.
    """

    place: Place
    text: str
    color: str = "text"


@dataclass(frozen=True)
class Sound:
    """An event that plays a sound. `Sound("bell")` plays `sounds/bell.wav` from a mod's or a game's folder.

    Gameplay systems emit it. Ogg, FLAC and MP3 files work too, up to 60 seconds and 16 MB. If several mods have the
    file, the last one wins.
    """

    name: str
    place: Place | None = None
    """If given, only a player who has this place in view hears the sound."""
    faction: str | None = None
    """If given, only this faction's player hears the sound."""


@dataclass(frozen=True)
class Animate:
    """An event that plays the `[animation.ID]` called `name` on `place`, if that place is in view.

    Gameplay systems emit it, and the game does not wait for the animation to end. If the animation has a missile, the
    missile flies from `source`.
    """

    name: str
    place: Place
    source: Place | None = None


def changed_hexes(events: list[object]) -> list[HexPos]:
    """Returns the hexes that look different after these events. A hex may be listed more than once."""
    hexes = []
    for event in events:
        if isinstance(event, TileGrown | TileRemoved | TerrainChanged):
            hexes.append(event.pos)
        elif isinstance(event, LookChanged | TracesChanged | FogChanged):
            hexes += event.hexes
    return hexes
