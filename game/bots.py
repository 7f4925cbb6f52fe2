"""Has a bot play the current game."""

from collections.abc import Callable

from components import Command, Ending, Tick
from components.errors import UserError, suggestion
from components.resources import Bot
from game.mods.mod_code import source_location
from systems import has_resource, resource, set_resource, try_resource
from systems.core.randomness import BotDraws
from systems.core.registries import PlayRegistry

MOST_COMMANDS, MOST_TICKS = 5000, 20_000


def play_bot(bot: Bot, play: Callable[..., None], most: int | None) -> Ending | None:
    """`play` sends commands, and lets them settle."""
    ticks = [Tick()] if resource(PlayRegistry).tick_rates else []
    set_resource(draws := try_resource(BotDraws) or BotDraws())
    for _ in range(most or (MOST_TICKS if ticks else MOST_COMMANDS)):
        if has_resource(Ending):
            break
        draws.asked = True
        try:
            command = bot()
        finally:
            draws.asked = False
        if not (isinstance(command, Command) or (ticks and command is None)):
            raise UserError(f"The bot in {source_location(bot)} returned {command!r:.80}, which is not a command.")
        play(*([command] if command else []), *ticks)
    return try_resource(Ending)


def bot_named(name: str | None) -> str:
    """With no name, the first that was added."""
    bots = dict(resource(PlayRegistry).bots)
    if not bots:
        raise UserError("This mode has no bots. A plugin adds one with app.add_bot.")
    if name is not None and name not in bots:
        raise UserError(f'There is no bot "{name}". {suggestion(name, bots)}')
    return name or next(iter(bots))


def new_bot(name: str | None = None) -> Bot:
    bot = dict(resource(PlayRegistry).bots)[bot_named(name)]
    return bot() if isinstance(bot, type) else bot
