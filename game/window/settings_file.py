"""Reads and writes the player's settings.toml."""

import tomli_w
from pydantic import ValidationError

from components.errors import UserError
from components.ui.settings import Settings
from game.mods.errors import describe_error, format_key
from game.storage.files import FileError, atomic_write, make_folder, settings_file
from game.storage.toml_files import read_toml


def load_settings() -> Settings:
    """Returns the stored settings, or the defaults if there is no file. Raises FileError if the file is invalid."""
    path = settings_file()
    try:
        return Settings.model_validate(read_toml(path) if path.exists() else {})
    except ValidationError as error:
        known_keys = list(Settings.model_fields)
        causes = (f"{format_key(details['loc'])}: {describe_error(details, known_keys)}" for details in error.errors())
        raise FileError(path, " ".join(causes)) from None


def load_settings_or_defaults() -> tuple[Settings, list[str]]:
    """Returns the settings and a list of warnings. An invalid file gives the defaults, and a warning that names it."""
    try:
        return load_settings(), []
    except UserError as error:
        return Settings(), [f"The default settings are in use. {error}"]


def save_changed_settings(before: Settings, after: Settings) -> None:
    """Stores the settings that differ between `before` and `after`, and leaves the others as the file has them.

    Options from the command line therefore do not become permanent. An invalid file raises, and is not overwritten.
    """
    changes = {key: value for key, value in after if value != getattr(before, key)}
    stored = load_settings().model_copy(update=changes)
    make_folder(settings_file().parent)
    with atomic_write(settings_file()) as file:
        tomli_w.dump(stored.model_dump(mode="json"), file)
