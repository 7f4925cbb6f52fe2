"""Has a bot play the current game."""

from collections.abc import Callable

from components import Command, Ending, Tick
from components.errors import UserError
from components.playtest import Bot
from game.mods.mod_code import defined_at
from systems import has_resource, resource, set_resource, try_resource
from systems.core.chance import BotDraws
from systems.core.registries import PlayRules

MOST_COMMANDS, MOST_TICKS = 5000, 20_000


def play_bot(bot: Bot, play: Callable[..., None], most: int | None) -> Ending | None:
    """`play` sends commands, and lets them settle."""
    ticks = [Tick()] if resource(PlayRules).tick_rates else []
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
            raise UserError(f"The bot in {defined_at(bot)} returned {command!r:.80}, which is not a command.")
        play(*([command] if command else []), *ticks)
    return try_resource(Ending)
