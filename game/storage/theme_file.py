"""Reads the interface's theme."""

from components.ui.theme import Theme
from game.storage.folders import ASSETS
from game.storage.toml_file import read_toml


def load_theme() -> Theme:
    return Theme.model_validate(read_toml(ASSETS / "theme.toml"))
