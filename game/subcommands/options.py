"""What several commands make of their options."""

from random import randrange

from components.errors import UserError
from components.view import Settings
from game.game import seed_text
from game.settings import load_settings


def chosen_seed(seed: str | None) -> str:
    return seed_text(randrange(1_000_000) if seed is None else seed)


def stored_settings() -> tuple[Settings, list[str]]:
    """A damaged file gives the defaults, and a warning that names it."""
    try:
        return load_settings(), []
    except UserError as error:
        return Settings(), [f"The default settings are in use. {error}"]
