"""`hexfarer`"""

import logging
import signal
from contextlib import suppress
from pathlib import Path

from components.errors import UserError
from components.ui.menu import NewGame, ToTitle
from game.mods.loading import default_mode
from game.terminal import say, shell_command
from game.window.host import Host
from game.window.opening import open_window
from game.window.screens.requests import LoadGame, OpenMap
from game.window.settings_file import load_settings_or_defaults


def play(
    seed: str | None,
    mods: list[str],
    mode: str | None,
    save: Path | None,
    source: Path | None,
    overrides: dict[str, str],
    verbose: bool,
) -> None:
    if save and (seed is not None or mode or source):
        raise UserError("A save has its own world, so --load takes no --seed, --mode, --sandbox or --map.")
    settings, warnings = load_settings_or_defaults()
    host = Host(settings.model_copy(update=overrides), mods)
    turns = host.follows_world_orientation = "orientation" not in overrides
    if save:
        host.begin(LoadGame(save, turns), warnings)
    elif source:
        host.begin(OpenMap(source, mode or default_mode(mods), seed, turns), warnings)
    elif seed is not None or mods or mode:
        host.begin(NewGame(mode or default_mode(mods), seed), warnings)
    else:
        host.begin(ToTitle(), warnings)
    if verbose:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("hexfarer").setLevel(logging.INFO)

    run = open_window(host)
    # Ctrl+C and a closed terminal wait for the end of the frame, where the game can be saved.
    for name in {"SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], lambda *_: setattr(host, "wants_to_quit", True))
    run()
    if saved := host.close():
        options = ["--load", str(saved), *(word for mod in mods for word in ("--mod", mod))]
        with suppress(OSError):  # The terminal may be gone.
            say(f"To continue: {shell_command(host.spec.command, *options)}")
