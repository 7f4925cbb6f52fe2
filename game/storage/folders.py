"""Where the current game keeps things. `HEXFARER_HOME`, or its like for another game, moves the user's files."""

import os
import re
from importlib import import_module
from pathlib import Path

import platformdirs

import assets
from components.errors import UserError
from game.spec import current_spec

ASSETS = Path(assets.__file__).parent


def game_folder() -> Path:
    """It has the game's theme.toml and its bundled mods."""
    package = import_module(current_spec().package or assets.__name__)
    if not hasattr(package, "__path__"):
        raise UserError(f'"{package.__name__}" is one file. A game is a package: a folder with an __init__.py.')
    return Path(next(iter(package.__path__)))


def settings_file() -> Path:
    return (_home() or platformdirs.user_config_path(current_spec().command, appauthor=False)) / "settings.toml"


def user_folder(name: str) -> Path:
    return (_home() or platformdirs.user_data_path(current_spec().command, appauthor=False)) / name


def _home() -> Path | None:
    home = os.environ.get(re.sub(r"\W", "_", current_spec().command).upper() + "_HOME")
    return Path(home).expanduser() if home else None
