"""Reads the interface's theme."""

from components.theme import Theme
from game.folders import ASSETS
from game.toml_file import read_toml


def load_theme() -> Theme:
    return Theme.model_validate(read_toml(ASSETS / "theme.toml"))
