"""The settings file."""

import tomli_w
from pydantic import ValidationError

from components.errors import UserError
from components.ui.settings import Settings
from game.mods.errors import describe_error, format_key
from game.storage.files import FileError, atomic_write, make_folder, settings_file
from game.storage.toml_files import read_toml


def load_settings() -> Settings:
    path = settings_file()
    try:
        return Settings.model_validate(read_toml(path) if path.exists() else {})
    except ValidationError as error:
        causes = (
            f"{format_key(fault['loc'])}: {describe_error(fault, list(Settings.model_fields))}"
            for fault in error.errors()
        )
        raise FileError(path, " ".join(causes)) from None


def save_changed_settings(before: Settings, after: Settings) -> None:
    """Write only what changed, so that this run's options are not kept. A damaged file raises, and stays."""
    changes = {key: value for key, value in after if value != getattr(before, key)}
    stored = load_settings().model_copy(update=changes)
    make_folder(settings_file().parent)
    with atomic_write(settings_file()) as file:
        tomli_w.dump(stored.model_dump(mode="json"), file)


def load_settings_or_defaults() -> tuple[Settings, list[str]]:
    """A damaged file gives the defaults, and a warning that names it."""
    try:
        return load_settings(), []
    except UserError as error:
        return Settings(), [f"The default settings are in use. {error}"]
