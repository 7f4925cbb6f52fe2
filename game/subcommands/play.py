"""`hexfarer`"""

import logging

from components.errors import UserError
from game.game import Game
from game.host import Host
from game.plugins import VIEW
from game.subcommands.options import chosen_seed, stored_settings, warnings_about
from game.terminal import warn
from game.window.opening import load_graphics, open_window


def play(seed: str | None, mods: list[str], sandbox: bool, overrides: dict[str, str], verbose: bool) -> None:
    if verbose:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("hexfarer").setLevel(logging.INFO)
    seed, mode = chosen_seed(seed), "sandbox" if sandbox else "expedition"
    try:
        load_graphics()
    except UserError:
        # A fault in the mods is the more useful news.
        Game(seed, mods, mode).close()
        raise
    with Game(seed, mods, mode, view=VIEW) as game:
        settings, warnings = stored_settings()
        warnings += warnings_about(game.loadout)
        for warning in warnings:
            warn(warning)
        open_window(Host(game, settings.model_copy(update=overrides), warnings))()
