"""`hexfarer`"""

import logging
import shlex
import signal
from pathlib import Path

from components.errors import UserError
from game.game import Game
from game.host import Host
from game.plugins import VIEW
from game.subcommands.options import chosen_seed, stored_settings, warnings_about
from game.terminal import say, warn
from game.window.opening import open_window


def play(
    seed: str | None, mods: list[str], sandbox: bool, save: Path | None, overrides: dict[str, str], verbose: bool
) -> None:
    if save and (seed is not None or sandbox):
        raise UserError("A save has its own seed and mode, so --load takes neither --seed nor --sandbox.")
    if save:
        game = Game.load(save, mods, view=VIEW)
    else:
        game = Game(chosen_seed(seed), mods, "sandbox" if sandbox else "expedition", view=VIEW)
    settings, warnings = stored_settings()
    warnings += game.notes + warnings_about(game.loadout)
    for warning in warnings:
        warn(warning)
    if verbose:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("hexfarer").setLevel(logging.INFO)

    host = Host(game, settings.model_copy(update=overrides), warnings)
    run = open_window(host)
    # Ctrl+C waits for the end of the frame, where the game can be saved.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(host, "wants_to_quit", True))
    run()
    if saved := host.close():
        options = ["--load", str(saved), *(word for mod in mods for word in ("--mod", mod))]
        say(f"To continue: hexfarer {shlex.join(options)}")
