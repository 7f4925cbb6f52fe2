"""The events of actors."""

from dataclasses import dataclass

from components.actors.parts import Roll, Use
from components.grid import HexPos
from components.rules.effects import Effects, Hit


@dataclass(frozen=True)
class Moved:
    """`arrived` says that this hex was its goal. `came_from` is None if it was only set down, or stayed."""

    entity: int
    pos: HexPos
    arrived: bool = False
    came_from: HexPos | None = None


@dataclass(frozen=True)
class Damaged:
    entity: int
    amount: int
    cause: str


@dataclass(frozen=True)
class Died:
    """Unless it is a member of a group, the entity is deleted once the rules have seen this."""

    entity: int
    cause: str


@dataclass(frozen=True)
class Revived:
    entity: int


@dataclass(frozen=True)
class Discovered:
    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class EffectsReported:
    """The ground or a condition has done something to an actor. `text` says what."""

    entity: int
    text: str


@dataclass(frozen=True)
class ApplyEffects:
    """An action gives its whole `hit`."""

    effects: Effects
    target: int
    cause: str = "mishap"
    hit: Hit | None = None


@dataclass(frozen=True)
class Acted:
    """Its effects follow."""

    use: Use
    roll: Roll | None
    succeeded: bool
