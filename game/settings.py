"""The settings file, and the theme."""

import tomli_w
from pydantic import ValidationError

from components.theme import Theme
from components.view import Settings
from game.files import FileError, make_folder, read_toml, replacing
from game.folders import ASSETS, settings_file
from game.mods.faults import dotted, explain


def load_settings() -> Settings:
    path = settings_file()
    try:
        return Settings.model_validate(read_toml(path) if path.exists() else {})
    except ValidationError as error:
        causes = (f"{dotted(fault['loc'])}: {explain(fault, list(Settings.model_fields))}" for fault in error.errors())
        raise FileError(path, " ".join(causes)) from None


def store_changes(before: Settings, after: Settings) -> None:
    """Write only what changed, so that this run's options are not kept. A damaged file raises, and stays."""
    changes = {key: value for key, value in after if value != getattr(before, key)}
    stored = load_settings().model_copy(update=changes)
    make_folder(settings_file().parent)
    with replacing(settings_file()) as file:
        tomli_w.dump(stored.model_dump(mode="json"), file)


def load_theme() -> Theme:
    return Theme.model_validate(read_toml(ASSETS / "theme.toml"))
