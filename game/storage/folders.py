"""Where things are kept. `HEXFARER_HOME` moves all of the user's files into one folder."""

import os
from pathlib import Path

import platformdirs

import assets

ASSETS = Path(assets.__file__).parent
BUNDLED_MODS = ASSETS / "mods"


def settings_file() -> Path:
    return (_home() or platformdirs.user_config_path("hexfarer", appauthor=False)) / "settings.toml"


def user_folder(name: str) -> Path:
    return (_home() or platformdirs.user_data_path("hexfarer", appauthor=False)) / name


def _home() -> Path | None:
    home = os.environ.get("HEXFARER_HOME")
    return Path(home).expanduser() if home else None
