"""Lets bots play their sides in the window, and keeps people from giving orders outside their own turn.

A bot sends the same commands as a person. Those commands are logged, so a replay needs no bot.
"""

import esper

from components import Clock, Command, Ending, EndTurn, HexPos, Marker, Menu, Side, Turn, UserError
from components.playtest import Bot
from components.ui.view_state import Notices, Playback
from systems import current_side, has_resource, resource, sides, tell, viewer_sees
from systems.core.bots import ask_bot, new_bot
from systems.core.messages import MessageQueue
from systems.view.seat import Seat
from systems.view.viewer import hiding_fog

# A bot waits this long after each command that the person at the screen could see.
PAUSE_SECONDS = 0.4
MAX_COMMANDS_IN_A_TURN = 1000


class TurnGuardSystem(esper.Processor):
    """Makes `send` drop this frame's commands, unless it is the turn of the person at the screen."""

    def process(self, dt: float) -> None:
        if not sides() or has_resource(Ending):
            return
        seat = resource(Seat)
        is_persons_turn = current_side().id == seat.side and not resource(Turn).is_ending
        resource(MessageQueue).refusing_input = seat.is_changing or not is_persons_turn


class BotSystem(esper.Processor):
    """Queues the next command of the bot whose turn it is, once the person watching has had time to see the last."""

    def __init__(self) -> None:
        self._bots_by_side: dict[Side, Bot] = {}
        # The number of the round and the id of the side, for the latest turn of a bot.
        self._turn: tuple[int, str] | None = None
        self._command_count = 0
        self._last_picture: object = None
        self._wait_until = 0.0

    def process(self, dt: float) -> None:
        if not _is_bot_free_to_play():
            return
        clock = resource(Clock)
        clock.stay_awake()
        queue = resource(MessageQueue)
        if queue.commands or not queue.settled:
            return
        side = current_side()
        turn = (resource(Turn).number, side.id)
        if turn != self._turn:
            self._turn = turn
            self._command_count = 0
            self._last_picture = None
        picture = _what_viewer_sees()
        if picture != self._last_picture:
            self._last_picture = picture
            self._wait_until = max(clock.now, resource(Notices).impact) + PAUSE_SECONDS
        if clock.now >= self._wait_until:
            self._queue_next_command(side)

    def _queue_next_command(self, side: Side) -> None:
        """Asks the side's bot for a command. A bot that fails or never finishes loses its turn, so the game goes on."""
        commands = resource(MessageQueue).commands
        self._command_count += 1
        if self._command_count > MAX_COMMANDS_IN_A_TURN:
            tell(f'The bot "{side.bot}" did not end its turn in {MAX_COMMANDS_IN_A_TURN:,} commands.')
            commands.append(EndTurn())
            return
        command: Command = EndTurn()
        try:
            command = self._ask(side)
        finally:
            commands.append(command)

    def _ask(self, side: Side) -> Command:
        if side not in self._bots_by_side:
            self._bots_by_side[side] = new_bot(side.bot)
        command = ask_bot(self._bots_by_side[side])
        if not isinstance(command, Command):
            raise UserError(f'The bot "{side.bot}" returned {command!r:.80}, which is not a command.')
        return command


def _is_bot_free_to_play() -> bool:
    """Returns whether it is a bot's turn, and the game is neither over, paused nor hidden."""
    if not sides() or current_side().bot is None or has_resource(Ending):
        return False
    return resource(Playback).running and not resource(Menu).front and not resource(Seat).is_changing


def _what_viewer_sees() -> object:
    """Returns a value that changes with each command whose result the person at the screen may have seen.

    Commands that fog hides need no pause. A pause would also tell the person how many of them there were.
    """
    if hiding_fog() is None:
        return resource(MessageQueue).delivered_count
    markers = {entity: parts for entity, parts in esper.get_components(HexPos, Marker) if viewer_sees(entity)}
    return markers, resource(Notices).impact
