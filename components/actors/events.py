"""The events that report what has happened to actors.

They are kept out of parts.py, because `app.declare` makes saves hold every class of that module.
"""

from dataclasses import dataclass

from components.actors.parts import Roll, Use
from components.grid import HexPos
from components.rules.values import Effects, Hit


@dataclass(frozen=True)
class Moved:
    """The event that the actor `entity` has moved to `pos`."""

    entity: int
    pos: HexPos
    arrived: bool = False
    """True if `pos` is the goal of the actor's walk, and not a hex on the way."""
    came_from: HexPos | None = None
    """The actor's previous hex, or None if the actor was only placed on `pos` or was there already."""


@dataclass(frozen=True)
class Damaged:
    """The event that an actor has lost `amount` health. `cause` is the word that was given to `hurt`."""

    entity: int
    amount: int
    cause: str


@dataclass(frozen=True)
class Died:
    """The event that an actor's health has reached 0. `cause` is the word that was given to `hurt`.

    The entity is deleted once the phase "rules" has seen this event, unless it is a member of a group.
    """

    entity: int
    cause: str


@dataclass(frozen=True)
class Revived:
    """The event that a dead member of a group has been brought back to life."""

    entity: int


@dataclass(frozen=True)
class Discovered:
    """The event that these hexes have become known to the player, and so were added to `Fog.known`."""

    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class EffectsReported:
    """The event that the ground or a condition has done something to an actor, which `text` describes.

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
    """A word for what brought the effects about. `Damaged` and `Died` pass it on."""
    hit: Hit | None = None
    """For the effects of a move: who made it, from where, and how many times the effects apply."""


@dataclass(frozen=True)
class Acted:
    """The event that an actor has made the move `use`. The move's effects follow as `ApplyEffects` events."""

    use: Use
    roll: Roll | None
    """How the slots fell, or None for a move that is certain."""
    succeeded: bool
