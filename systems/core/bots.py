"""Finds the bots that plugins have added, and asks a bot for its next command."""

from components import Command
from components.errors import UserError, suggestion
from components.playtest import Bot
from systems.core.randomness import BotDraws
from systems.core.registries import PlayRegistry
from systems.core.resources import has_resource, resource, set_resource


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


def ask_bot(bot: Bot) -> Command | None:
    """Returns a bot's next command. The bot draws from random streams of its own, so the game's rolls do not change."""
    if not has_resource(BotDraws):
        set_resource(BotDraws())
    draws = resource(BotDraws)
    draws.active = True
    try:
        return bot()
    finally:
        draws.active = False
