"""Commands and events. Each system sees each of them once, in the order in which they were sent.

The phases "rules" and "generation" are called play. In each frame, play gets one of three things: the events of the
last frame; or else one beat, which is an event that waits for all others; or else one command. So play depends on the
order of commands alone, however fast or slow they come."""

import logging
from array import array
from collections import deque
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TypeVar
from zlib import crc32

import esper

from components import Beat, Command, HexPos, Stage, Tick, Ticks
from systems.core.resources import RESOURCES, resource, try_resource

T = TypeVar("T")
log = logging.getLogger("hexfarer")
# The mail remembers at least this many of the commands that were taken, for the log in a save.
COMMANDS_KEPT = 50_000


@dataclass
class MessageQueue:
    commands: deque[Command] = field(default_factory=deque)
    beats: deque[Beat] = field(default_factory=deque)
    # `emitted` collects this frame's events. They move to `events`, and play gets those in the next frame.
    events: list[object] = field(default_factory=list)
    emitted: list[object] = field(default_factory=list)
    inbox: list[object] = field(default_factory=list)
    taken: list[Command] = field(default_factory=list)
    # For each command taken, a checksum of the events that followed: it shows where a replay goes astray.
    trail: "array[int]" = field(default_factory=lambda: array("I"))
    # How many commands have been dropped from the front of `taken` and `trail`.
    forgotten: int = 0
    recent: deque[object] = field(default_factory=lambda: deque(maxlen=200))
    # How many frames have had anything in their inbox.
    deliveries: int = 0
    # The window asks for beats to wait while it shows the last one. A new command ends the wait.
    animating: bool = False
    # Whether a frame is running at this moment, and whether its play phases are.
    in_frame: bool = False
    playing: bool = False
    # Whether this frame's input came too early, so that the commands which it leads to are dropped.
    ignoring_input: bool = False

    @property
    def settled(self) -> bool:
        """Nothing is under way: the game stands between two commands."""
        return not (self.emitted or self.events or self.beats)

    @property
    def taken_count(self) -> int:
        return self.forgotten + len(self.taken)

    def remember(self, command: Command) -> None:
        """Adds a command to `taken`, in such a way that turns and ticks can go on for ever in constant memory."""
        is_repeat = bool(self.taken) and type(command) is type(self.taken[-1])
        if is_repeat and is_dataclass(command) and not fields(command):
            command = self.taken[-1]
        self.taken.append(command)
        self.trail.append(0)
        if len(self.taken) > 2 * COMMANDS_KEPT:
            del self.taken[:COMMANDS_KEPT]
            del self.trail[:COMMANDS_KEPT]
            self.forgotten += COMMANDS_KEPT


def send(command: Command) -> None:
    """Queue a command. It is for input, bots and tests: a rule of play emits events."""
    if not isinstance(command, Command):
        raise TypeError(f"{command!r} is not a command: it must be an instance of a subclass of Command")
    mail = resource(MessageQueue)
    if mail.playing:
        raise RuntimeError("A rule of play cannot send a command, since a replay would send it twice. Use emit(event).")
    if not mail.ignoring_input:
        mail.commands.append(command)


def emit(event: object) -> None:
    """Tell every system, this one included, that something happened."""
    if isinstance(event, type):
        raise TypeError(f"Emit an instance, not the class: emit({event.__name__}())")
    resource(MessageQueue).emitted.append(event)


def inbox(*kinds: type[T]) -> list[T]:
    """This frame's commands or events of these kinds."""
    # Every system asks several times a frame, so this goes straight to esper, and makes no call of its own.
    found = []
    for message in esper.component_for_entity(RESOURCES, MessageQueue).inbox:
        if isinstance(message, kinds):
            found.append(message)
    return found


def is_settled() -> bool:
    """Whether the game stands between two commands, with no event or beat under way."""
    return resource(MessageQueue).settled


def hold_beats() -> None:
    """Makes the next beat wait for one more frame. A view system calls this while it is still showing the last one."""
    resource(MessageQueue).animating = True


class DeliverySystem(esper.Processor):
    """Runs before the rules. Fills the inbox with last frame's events, or else one Beat, or else one command."""

    def process(self, dt: float) -> None:
        mail = resource(MessageQueue)
        mail.inbox, mail.playing = [], True
        if mail.events or mail.emitted:
            mail.inbox, mail.events = mail.events, []
        elif mail.beats:
            if mail.commands or not mail.animating:
                mail.inbox = [beat := min(mail.beats, key=lambda beat: isinstance(beat, Stage))]
                mail.beats.remove(beat)
        elif mail.commands:
            command = mail.commands.popleft()
            if type(command) is Tick and (ticks := try_resource(Ticks)):
                ticks.count += 1
            else:
                log.info("%.200r", command)
            mail.remember(command)
            mail.recent.append(command)
            mail.inbox = [command]
        mail.animating = False
        mail.deliveries += bool(mail.inbox)


class CollectionSystem(esper.Processor):
    """Runs after generation. Render reads this frame's events at once, and the rules read them in the next frame."""

    def process(self, dt: float) -> None:
        mail = resource(MessageQueue)
        mail.inbox, mail.emitted, mail.playing = mail.emitted, [], False
        mail.ignoring_input = False
        for event in mail.inbox:
            if isinstance(event, Beat):
                mail.beats.append(event)
            else:
                mail.events.append(event)
        if mail.inbox and mail.trail:
            mail.recent += mail.inbox
            mail.trail[-1] = crc32(ascii(list(map(_gist, mail.inbox))).encode(), mail.trail[-1])


def _gist(event: object) -> list[object]:
    """The parts of an event that print alike in every process."""
    values = getattr(event, "__dict__", {}).values()
    return [type(event).__name__, *(value for value in values if isinstance(value, int | str | HexPos))]
