"""The record of the commands that a game can take back. It is saved with the game."""

from dataclasses import dataclass, field
from typing import ClassVar

from components.grid import HexPos
from components.saving import saved_as


@saved_as("undo_step")
@dataclass(frozen=True)
class UndoStep:
    """The values that one command has replaced. Putting them back undoes the command."""

    # This flag tells the saving code that a step is never modified, so another thread may encode it.
    never_changes: ClassVar[bool] = True

    next_entity: int
    """The id that the next new entity was to get before the command."""
    before: dict[int, dict[str, object]]
    """The old components of each entity that existed before the command, keyed by the saved name of their class.

    While the command is running, this has all components of every entity that may have changed. Afterwards it has only
    those that did change, and None for each component that the command added.
    """
    created: tuple[int, ...] = ()
    """The entities that the command has created."""
    removed_tiles: tuple[dict[HexPos, int], ...] = ()
    """For each frame that removed tiles, the places that their hexes had in the order of `Tiles.at`."""
    left_view: tuple[tuple[int, tuple[HexPos, ...]], ...] = ()
    """Pairs of an entity that has a `Fog`, and hexes that have dropped out of that fog's `in_view`."""


@saved_as("undo_history")
@dataclass
class UndoHistory:
    """The resource with the steps that `Undo` can take back. A game has it only after `app.add_undo`."""

    done: list[UndoStep] = field(default_factory=list)
    """The steps of the finished commands, oldest first."""
    open: UndoStep | None = None
    """The step of the command that is running, unless that command has revealed something."""
    barrier: str = ""
    """The sentence that tells the player why undo goes no further back than `done`."""
