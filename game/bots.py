"""Lets a bot play the whole of the active game."""

from collections.abc import Callable

from components import Command, Ending, Tick
from components.errors import UserError
from game.mods.mod_code import source_location
from systems import current_side, has_resource, resource, sides, try_resource
from systems.core.bots import ask_bot, new_bot
from systems.core.registries import PlayRegistry

_MAX_COMMANDS = 5000
_MAX_TICKS = 20_000


def run_bot(name: str | None, play: Callable[..., None], max_requests: int | None) -> Ending | None:
    """Asks the bot called `name` for one command after another, and passes each command to `play`.

    Returns the game's Ending, or None if the game has not ended after the bot was asked `max_requests` times.
    """
    is_real_time = bool(resource(PlayRegistry).tick_rates)
    only_bot = new_bot(name)
    # Each side has its own instance of a bot with a memory, so that no side knows what another has seen.
    bots_by_side = {side.id: new_bot(name) for side in sides()}
    # In a real-time game the bot is asked once per tick, and may answer None to do nothing.
    for _ in range(max_requests or (_MAX_TICKS if is_real_time else _MAX_COMMANDS)):
        if has_resource(Ending):
            break
        bot = bots_by_side.get(current_side().id, only_bot) if bots_by_side else only_bot
        command = ask_bot(bot)
        if not (isinstance(command, Command) or (is_real_time and command is None)):
            raise UserError(f"The bot in {source_location(bot)} returned {command!r:.80}, which is not a command.")
        commands = [command] if command else []
        if is_real_time:
            commands.append(Tick())
        play(*commands)
    return try_resource(Ending)
