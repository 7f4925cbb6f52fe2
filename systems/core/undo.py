"""Undo for games: decides which commands can be taken back, and carries out the command `Undo`.

Each command that changes the game becomes one step of the `UndoHistory`. A *revelation*, such as a roll of the dice or
fog that lifts, empties that history, because the player could otherwise use what they have learnt to choose again.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import esper

from components import Command, Ending, Fog, HexPos, Notice, Start, Tick, Turn, Undo, Undone
from components.messages import ReloadRules
from components.resources import Draws
from components.sandbox import History
from components.sides import CurrentSide
from components.undo import UndoHistory, UndoStep
from systems.core.change_log import ChangeLog
from systems.core.messages import MessageQueue, emit, inbox
from systems.core.registries import PlayRegistry
from systems.core.resources import has_resource, resource, try_resource
from systems.core.sides import current_side
from systems.core.undo_steps import begin_step, extend_step, finish_step, restore_step

# These two limits keep saves small. The second counts the entities that all the steps together have changed.
MAX_STEPS = 100
MAX_CHANGED_ENTITIES = 25_000
LAND_WAS_SEEN = "New land has come into view."
_BARRIER_COMMANDS = {Start: "", Tick: "Time has passed.", ReloadRules: "The rules have changed."}


def can_undo() -> bool:
    """Returns whether the command `Undo` has anything to take back. It is cheap enough to call in every frame.

        key_button("undo", "Undo", enabled=can_undo())

    The result is False in a game that has not called `App.add_undo`, and in the turn of a side that a bot plays.
    Gameplay systems must not depend on it.
    """
    if has_resource(CurrentSide) and current_side().bot:
        return False
    history = try_resource(UndoHistory) or try_resource(History)
    return history is not None and bool(history.done)


def mark_revealed(reason: str = "Something has been revealed.") -> None:
    """Keeps the running command, and every command before it, from being undone.

        for dig in inbox(Dig):
            emit(Notice(f"You find {treasure_at(dig.pos)}."))
            mark_revealed("You have seen what lies there.")

    Call this from a gameplay system whenever the player learns something that `App.add_undo` does not notice by itself.
    Call it even if the player finds nothing, because that is knowledge too. `reason` is the sentence that is shown if
    the player then tries to undo. In a game without undo, this does nothing.
    """
    history = try_resource(UndoHistory)
    # Only a command's first revelation gives the reason. A later one may be a secret, such as a roll made in the fog.
    if history and (history.open or history.done):
        history.done = []
        history.open = None
        history.barrier = reason


class _FogExtent(NamedTuple):
    """How much one `Fog` showed at some moment. `in_view` is empty if the fog stays lifted, as it then adds nothing."""

    fog: Fog
    known_count: int
    stays_lifted: bool
    in_view: set[HexPos]


class FrameStart:
    """The resource with what the player could know at the start of this frame, while an undo step is being recorded."""

    def __init__(self) -> None:
        self.turn = 0
        self.draw_count = 0
        self.fogs: dict[int, _FogExtent] = {}

    def update(self) -> None:
        self.turn = resource(Turn).number
        self.draw_count = _draw_count()
        self.fogs = _fog_extents()


class UndoStepSystem(esper.Processor):
    """Carries out `Undo`, and begins an undo step for any other command. It runs first in the phase "rules".

    Writes the UndoHistory and Undone.
    """

    def process(self, dt: float) -> None:
        history = resource(UndoHistory)
        for command in inbox(Command):
            if isinstance(command, Undo):
                _undo(history)
            elif type(command) in _BARRIER_COMMANDS:
                mark_revealed(_BARRIER_COMMANDS[type(command)])
            else:
                history.open = begin_step()
        log = resource(ChangeLog)
        log.clear()
        log.keeps_tile_order = history.open is not None
        if history.open:
            resource(FrameStart).update()


class UndoRecordingSystem(esper.Processor):
    """Adds this frame's changes to the open undo step, or ends undo if the frame has revealed something.

    It runs last in the phase "generation". Writes the UndoHistory.
    """

    def process(self, dt: float) -> None:
        history = resource(UndoHistory)
        if history.open is None:
            return
        start = resource(FrameStart)
        fogs = _fog_extents()
        reason = _find_revelation(start, fogs)
        if reason:
            mark_revealed(reason)
            return
        step = extend_step(history.open, resource(ChangeLog))
        history.open = replace(step, left_view=(*step.left_view, *_hexes_that_left_view(start, fogs)))
        if resource(MessageQueue).settled:
            _push_step(history, finish_step(history.open))
            history.open = None


def _undo(history: UndoHistory) -> None:
    """Takes back the latest step, or tells the player why there is none."""
    queue = resource(MessageQueue)
    # The game's own systems get neither the command nor the events about restored tiles. If they reacted to those, the
    # game would differ from one in which the undone command had never been given.
    queue.inbox = []
    if not history.done:
        emit(Notice(f"There is nothing to undo. {history.barrier}".strip()))
        return
    restore_step(history.done.pop())
    queue.for_view = queue.emitted
    queue.emitted = []
    emit(Undone())


def _find_revelation(start: FrameStart, fogs: dict[int, _FogExtent]) -> str | None:
    """Returns a sentence about what this frame has revealed, or None. The causes that are plain to see come first."""
    turn = resource(Turn)
    if has_resource(Ending):
        return "The game is over."
    if turn.is_ending or turn.number != start.turn:
        return f"A new {resource(PlayRegistry).turn_word} has begun."
    if fogs.keys() != start.fogs.keys() or any(_shows_more(fogs[owner], start.fogs[owner]) for owner in fogs):
        return LAND_WAS_SEEN
    if _draw_count() != start.draw_count:
        return "Chance has decided something."
    return None


def _draw_count() -> int:
    return sum(resource(Draws).counts.values())


def _fog_extents() -> dict[int, _FogExtent]:
    """Returns the extent of every Fog, keyed by its entity. The Fog that is a resource is among them."""
    extents = {}
    for owner, fog in sorted(esper.get_component(Fog)):
        in_view = set() if fog.stays_lifted else set(fog.in_view)
        extents[owner] = _FogExtent(fog, len(fog.known), fog.stays_lifted, in_view)
    return extents


def _shows_more(new: _FogExtent, old: _FogExtent) -> bool:
    """Returns whether a Fog has changed in any way other than by hexes leaving its view.

    A known hex that comes back into view counts even if it is empty, or undo would tell the player where nobody is.
    """
    is_replaced = new.fog is not old.fog or new.stays_lifted != old.stays_lifted
    return is_replaced or new.known_count != old.known_count or not new.in_view <= old.in_view


def _hexes_that_left_view(start: FrameStart, fogs: dict[int, _FogExtent]) -> Iterator[tuple[int, tuple[HexPos, ...]]]:
    for owner, extent in fogs.items():
        hexes = start.fogs[owner].in_view - extent.in_view
        if hexes:
            yield owner, tuple(sorted(hexes))


def _push_step(history: UndoHistory, step: UndoStep | None) -> None:
    """Adds a finished step to the history, and drops the oldest steps if the history is then over its limits."""
    if step is None:
        return
    done = history.done
    done.append(step)
    while len(done) > MAX_STEPS or sum(len(kept.before) + len(kept.created) for kept in done) > MAX_CHANGED_ENTITIES:
        del done[0]
        history.barrier = "The game remembers no more."
