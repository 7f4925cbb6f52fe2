"""`hexfarer` with no command: opens the game's window."""

import logging
import signal
from contextlib import suppress
from pathlib import Path

from components.errors import UserError
from components.ui.widgets import NewGame, ToTitle
from game.mods.loading import default_mode
from game.terminal import say, shell_command
from game.window.dialogs import LoadGame, OpenMap
from game.window.host import Host, open_window
from game.window.settings_file import load_settings_or_defaults


def play(
    seed: str | None,
    mods: list[str],
    mode: str | None,
    save: Path | None,
    map_file: Path | None,
    setting_overrides: dict[str, str],
    verbose: bool,
) -> None:
    if save and (seed is not None or mode or map_file):
        raise UserError("A save has its own world, so --load takes no --seed, --mode, --sandbox or --map.")
    settings, warnings = load_settings_or_defaults()
    host = Host(settings.model_copy(update=setting_overrides), mods)
    follows_world_orientation = "orientation" not in setting_overrides
    host.follows_world_orientation = follows_world_orientation
    if save:
        host.begin(LoadGame(save, follows_world_orientation), warnings)
    elif map_file:
        host.begin(OpenMap(map_file, mode or default_mode(mods), seed, follows_world_orientation), warnings)
    elif seed is not None or mods or mode:
        host.begin(NewGame(mode or default_mode(mods), seed), warnings)
    else:
        host.begin(ToTitle(), warnings)
    if verbose:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("hexfarer").setLevel(logging.INFO)

    run_window = open_window(host)
    _quit_cleanly_on_signals(host)
    run_window()
    last_save = host.close()
    if last_save:
        _say_how_to_continue(host.spec.command, last_save, mods)


def _quit_cleanly_on_signals(host: Host) -> None:
    """Makes Ctrl+C, or closing the terminal, quit at the end of the frame, where the game can still be saved."""

    def request_quit(*_: object) -> None:
        host.wants_to_quit = True

    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(signal.Signals[name], request_quit)


def _say_how_to_continue(command: str, save: Path, mods: list[str]) -> None:
    options = ["--load", str(save)]
    for mod in mods:
        options += ["--mod", mod]
    # Printing fails if the game ended because its terminal was closed.
    with suppress(OSError):
        say(f"To continue: {shell_command(command, *options)}")
