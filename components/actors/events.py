"""The events that report what has happened to actors.

The events are kept out of parts.py, because `app.declare` registers every class in that module for saving.
"""

from dataclasses import dataclass

from components.actors.parts import Roll, Use
from components.grid import HexPos
from components.rules.values import Effects, Hit


@dataclass(frozen=True)
class Moved:
    """This event reports that the actor `entity` has moved to `pos`."""

    entity: int
    pos: HexPos
    arrived: bool = False
    """True if `pos` is the goal of the actor's walk, and not a hex on the way."""
    came_from: HexPos | None = None
    """The actor's previous hex, or None if the actor was only placed on `pos` or was there already."""


@dataclass(frozen=True)
class Damaged:
    """This event reports that an actor has lost `amount` health. `cause` is the label given to `hurt`, like "storm"."""

    entity: int
    amount: int
    cause: str


@dataclass(frozen=True)
class Died:
    """This event reports that an actor's health has reached 0. `cause` is the label given to `hurt`, like "storm".

    The entity is deleted once the systems in the phase "rules" have read this event, unless it is a member of a group,
    as a hero is of the party.
    """

    entity: int
    cause: str


@dataclass(frozen=True)
class Revived:
    """This event reports that a dead member of a group, such as a hero of the party, has been brought back to life."""

    entity: int


@dataclass(frozen=True)
class Discovered:
    """This event reports that these hexes have become known, and so were added to a `Fog.known`."""

    hexes: tuple[HexPos, ...]
    faction: str | None = None
    """The faction that has discovered the hexes, or None if the game has one shared fog."""


@dataclass(frozen=True)
class EffectsReported:
    """This event reports that the ground or a status condition has affected an actor. `text` describes how.

    The text floats up from the actor's hex, unless you remove `GroundTextSystem`.
    """

    entity: int
    text: str


@dataclass(frozen=True)
class ApplyEffects:
    """An event to emit in order to apply a table of `Effects` to the entity `target`."""

    effects: Effects
    target: int
    cause: str = "mishap"
    """A short label for the source of the effects, such as "battle". The events `Damaged` and `Died` repeat it."""
    hit: Hit | None = None
    """If the effects come from a combat move: who made it, from which hex, and how many times the effects apply."""


@dataclass(frozen=True)
class Acted:
    """This event reports that an actor has made the combat move `use`.

    `ApplyEffects` events follow with its effects.
    """

    use: Use
    roll: Roll | None
    """Which dice slots passed, or None if the move needs no roll."""
    succeeded: bool


@dataclass(frozen=True)
class Collided:
    """This event reports that a push has driven an actor against, or into, something that hurts it."""

    entity: int
    obstacle: HexPos
    """The hex of the ground or of the other actor."""
