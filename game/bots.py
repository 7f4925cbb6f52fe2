"""Finds the bots that plugins have added, and lets a bot play the active game."""

from collections.abc import Callable

from components import Command, Ending, Tick
from components.errors import UserError, suggestion
from components.playtest import Bot
from game.mods.mod_code import source_location
from systems import has_resource, resource, set_resource, try_resource
from systems.core.randomness import BotDraws
from systems.core.registries import PlayRegistry

_MAX_COMMANDS = 5000
_MAX_TICKS = 20_000


def run_bot(bot: Bot, play: Callable[..., None], max_requests: int | None) -> Ending | None:
    """Asks the bot for one command after another, and passes each command to `play`.

    Returns the game's Ending, or None if the game has not ended after the bot was asked `max_requests` times.
    """
    is_real_time = bool(resource(PlayRegistry).tick_rates)
    draws = try_resource(BotDraws) or BotDraws()
    set_resource(draws)
    # In a real-time game the bot is asked once per tick, and may answer None to do nothing.
    for _ in range(max_requests or (_MAX_TICKS if is_real_time else _MAX_COMMANDS)):
        if has_resource(Ending):
            break
        # While the bot decides, its random numbers come from separate streams, so they do not alter the game's rolls.
        draws.active = True
        try:
            command = bot()
        finally:
            draws.active = False
        if not (isinstance(command, Command) or (is_real_time and command is None)):
            raise UserError(f"The bot in {source_location(bot)} returned {command!r:.80}, which is not a command.")
        commands = [command] if command else []
        if is_real_time:
            commands.append(Tick())
        play(*commands)
    return try_resource(Ending)


def resolve_bot_name(name: str | None) -> str:
    """Returns `name`, or the first bot's name if `name` is None. Raises UserError if there is no such bot."""
    bots = dict(resource(PlayRegistry).bots)
    if not bots:
        raise UserError("This mode has no bots. A plugin adds one with app.add_bot.")
    if name is not None and name not in bots:
        raise UserError(f'There is no bot "{name}". {suggestion(name, bots)}')
    return name or next(iter(bots))


def new_bot(name: str | None = None) -> Bot:
    """Returns the named bot, or the first bot if `name` is None.

    If the bot was added as a class, returns a new instance of that class.
    """
    bot = dict(resource(PlayRegistry).bots)[resolve_bot_name(name)]
    return bot() if isinstance(bot, type) else bot
