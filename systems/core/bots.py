"""Finds the bots that plugins have added."""

from components.errors import UserError, suggestion
from components.playtest import Bot
from systems.core.registries import PlayRules
from systems.core.resources import resource


def bot_named(name: str | None) -> str:
    """With no name, the first that was added."""
    bots = dict(resource(PlayRules).bots)
    if not bots:
        raise UserError("This mode has no bots. A plugin adds one with app.add_bot.")
    if name is not None and name not in bots:
        raise UserError(f'There is no bot "{name}". {suggestion(name, bots)}')
    return name or next(iter(bots))


def new_bot(name: str | None = None) -> Bot:
    bot = dict(resource(PlayRules).bots)[bot_named(name)]
    return bot() if isinstance(bot, type) else bot
