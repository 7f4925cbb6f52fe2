"""The queue of commands and events. Every system sees each message once, in the order in which they were sent.

The phases "rules" and "generation" are called the play phases. In each frame, their systems get the first item of this
list that is available:

1. All events of the last frame.
2. One beat. A beat is an event that waits until no other event is left, such as the next step of a walk.
3. One command.

The game's state therefore depends only on the order of the commands, and not on how fast they arrive.
"""

import logging
from array import array
from collections import deque
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TypeVar
from zlib import crc32

import esper

from components import Beat, Command, HexPos, Notice, Stage, Tick, Ticks, Undo
from systems.core.resources import RESOURCES, resource, try_resource

T = TypeVar("T")
log = logging.getLogger("hexfarer")
# The log keeps at least this many of the latest delivered commands. A save stores the log, so that the game can be
# replayed.
COMMANDS_KEPT = 50_000


@dataclass
class MessageQueue:
    """The resource that holds all waiting messages, and a log of the commands that were delivered."""

    commands: deque[Command] = field(default_factory=deque)
    beats: deque[Beat] = field(default_factory=deque)
    # `emit` appends to `emitted`. After the play phases, those events move to `events`, to wait for the next frame.
    events: list[object] = field(default_factory=list)
    emitted: list[object] = field(default_factory=list)
    # Events that only the systems that draw or take input will get. They describe what an undo has restored.
    for_view: list[object] = field(default_factory=list)
    # The messages that the function `inbox` returns at this moment.
    inbox: list[object] = field(default_factory=list)
    # The notices that no window has shown yet. A game starts before its window opens, and a side may not be watching.
    notices: deque[Notice] = field(default_factory=lambda: deque(maxlen=100))

    # The log of delivered commands, oldest first.
    command_log: list[Command] = field(default_factory=list)
    # For each logged command, a checksum of the events that followed it. Comparing these checksums finds the first
    # command at which a replay differs from the original game.
    checksums: "array[int]" = field(default_factory=lambda: array("I"))
    # How many old commands have been dropped from the front of `command_log` and `checksums`.
    dropped_count: int = 0
    # The latest commands and events, which the debugging inspector lists.
    recent: deque[object] = field(default_factory=lambda: deque(maxlen=200))
    # The number of frames in which the systems of the phase "rules" were given at least one message.
    deliveries: int = 0

    # True while the screen is still animating the last Beat, such as one step of a walk. The next Beat then waits.
    # `hold_beats` sets this flag for one frame at a time.
    animating: bool = False
    # `in_frame` is True while a frame is running. `in_play_phases` is True only while the phases "rules" and
    # "generation" are running.
    in_frame: bool = False
    in_play_phases: bool = False
    # While this is True, `send` drops commands. It is set when the player has clicked or pressed a key too early to
    # have seen the result of the previous command.
    ignoring_input: bool = False
    # While this is True, `send` drops every command, even `Undo`. It is set when it is not the player's turn.
    refusing_input: bool = False

    @property
    def settled(self) -> bool:
        """Returns whether all consequences of the last command are over, so that no event or beat is waiting."""
        return not (self.emitted or self.events or self.beats)

    @property
    def delivered_count(self) -> int:
        """Returns how many commands have been delivered, including those that the log has dropped."""
        return self.dropped_count + len(self.command_log)

    def log_command(self, command: Command) -> None:
        """Appends a command to the log. A full log drops its oldest commands, so that its memory stays bounded."""
        is_repeat = bool(self.command_log) and type(command) is type(self.command_log[-1])
        if is_repeat and is_dataclass(command) and not fields(command):
            # Repeats of a command without fields, such as Tick, share one object.
            command = self.command_log[-1]
        self.command_log.append(command)
        self.checksums.append(0)
        if len(self.command_log) > 2 * COMMANDS_KEPT:
            del self.command_log[:COMMANDS_KEPT]
            del self.checksums[:COMMANDS_KEPT]
            self.dropped_count += COMMANDS_KEPT


def send(command: Command) -> None:
    """Queues a command. Systems receive it once all earlier commands, and the events that they caused, are done.

    Call this only from a system in the phase `"input"` or `"picking"`, or from a test. A system in `"rules"` or
    `"generation"` must use `emit` instead, because a replay would send its command a second time.
    """
    if not isinstance(command, Command):
        raise TypeError(f"{command!r} is not a command: it must be an instance of a subclass of Command")
    queue = resource(MessageQueue)
    if queue.in_play_phases:
        raise RuntimeError("A rule of play cannot send a command, since a replay would send it twice. Use emit(event).")
    if queue.refusing_input:
        return
    # An undo is never too hasty. If it comes during a walk, it waits for the walk to end, and then takes the walk back.
    if not queue.ignoring_input or isinstance(command, Undo):
        queue.commands.append(command)


def emit(event: object) -> None:
    """Tells every system, including the caller, that something has happened. Any object can be an event.

    Each system gets the event once from `inbox`, in the order in which events were emitted. Systems in the phase
    `"render"` get it in this frame, and all others in the next frame. The next command waits until no event is left.
    Systems that draw or take input must not emit events.
    """
    if isinstance(event, type):
        raise TypeError(f"Emit an instance, not the class: emit({event.__name__}())")
    resource(MessageQueue).emitted.append(event)


def inbox(*kinds: type[T]) -> list[T]:
    """Returns this frame's commands or events that are instances of any of these classes.

        for command in inbox(Light):
            light(command.pos)

    Reading does not remove a message, so every system sees it. Only systems in the phases `"rules"` and `"generation"`
    get commands. Change the game's state only in response to a command or an event, or saves and replays will not
    reproduce the game.
    """
    # Every system calls this several times a frame. A plain loop and a direct call to esper are the fastest way.
    found = []
    for message in esper.component_for_entity(RESOURCES, MessageQueue).inbox:
        if isinstance(message, kinds):
            found.append(message)
    return found


def is_settled() -> bool:
    """Returns whether all consequences of the last command are over, so that no event or `Beat` is waiting."""
    return resource(MessageQueue).settled


def hold_beats() -> None:
    """Delays the next `Beat`, such as the next step of a walk, by one frame.

    A system that draws calls this in every frame in which it is still animating the previous `Beat`. There is no delay
    while a command is waiting in the queue.
    """
    resource(MessageQueue).animating = True


class DeliverySystem(esper.Processor):
    """Fills the inbox before the phase "rules": with last frame's events, or else one Beat, or else one command."""

    def process(self, dt: float) -> None:
        queue = resource(MessageQueue)
        queue.inbox = []
        queue.in_play_phases = True
        if queue.events or queue.emitted:
            queue.inbox = queue.events
            queue.events = []
        elif queue.beats:
            if queue.commands or not queue.animating:
                queue.inbox = [_take_beat(queue)]
        elif queue.commands:
            queue.inbox = [_take_command(queue)]
        queue.animating = False
        if queue.inbox:
            queue.deliveries += 1


class CollectionSystem(esper.Processor):
    """Runs after "generation". Hands this frame's events to "render" systems, and queues them for the next frame."""

    def process(self, dt: float) -> None:
        queue = resource(MessageQueue)
        queue.inbox = queue.emitted
        queue.emitted = []
        queue.in_play_phases = False
        queue.ignoring_input = False
        queue.refusing_input = False
        for event in queue.inbox:
            if isinstance(event, Beat):
                queue.beats.append(event)
            else:
                queue.events.append(event)
            if isinstance(event, Notice):
                queue.notices.append(event)
        # Fold these events into the latest command's checksum, against which a replay is compared.
        if queue.inbox and queue.checksums:
            queue.recent += queue.inbox
            summary = ascii(list(map(_checksummed_values, queue.inbox)))
            queue.checksums[-1] = crc32(summary.encode(), queue.checksums[-1])
        if queue.for_view:
            queue.inbox = queue.for_view + queue.inbox
            queue.for_view = []


def _take_beat(queue: MessageQueue) -> Beat:
    """Removes and returns the oldest waiting Beat.

    A `Stage`, the Beat that begins a step of the turn's end, is taken only when no other kind of Beat is left. That
    lets the previous stage finish first.
    """
    beat = min(queue.beats, key=lambda beat: isinstance(beat, Stage))
    queue.beats.remove(beat)
    return beat


def _take_command(queue: MessageQueue) -> Command:
    """Removes, logs and returns the oldest waiting command. A real-time `Tick` also advances the count of ticks."""
    command = queue.commands.popleft()
    ticks = try_resource(Ticks) if type(command) is Tick else None
    if ticks:
        ticks.count += 1
    else:
        log.info("%.200r", command)
    queue.log_command(command)
    queue.recent.append(command)
    return command


def _checksummed_values(event: object) -> list[object]:
    """Returns the values that stand for an event in a checksum: its class name, and its int, str and HexPos fields.

    Other fields are left out, because they may print differently from one process to the next.
    """
    values = getattr(event, "__dict__", {}).values()
    return [type(event).__name__, *(value for value in values if isinstance(value, int | str | HexPos))]
