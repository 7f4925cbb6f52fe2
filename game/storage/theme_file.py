"""Reads the interface's theme: the usual one, with whatever the game's own theme.toml changes."""

from typing import Any

from pydantic import ValidationError

from components.ui.settings import Theme
from game.storage.files import FileError
from game.storage.folders import ASSETS, game_folder
from game.storage.toml_file import read_toml
from systems.view.pictures import font

THEME_FILE = "theme.toml"


def load_theme() -> Theme:
    document, own = read_toml(ASSETS / THEME_FILE), game_folder() / THEME_FILE
    if own.parent == ASSETS or not own.exists():
        return Theme.model_validate(document)
    try:
        theme = Theme.model_validate(_merged(document, read_toml(own)))
    except ValidationError as error:
        causes = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors())
        raise FileError(own, " ".join(causes).replace("Value error, ", "")) from None
    for name, style in theme.text.items():
        if "." in style.font:
            theme.text[name] = style.model_copy(update={"font": str(own.parent / style.font)})
        try:
            font(theme.text[name].font, style.size)
        except OSError:
            cause = f'"{style.font}" is neither a font file in this folder nor a name such as "Vollkorn-Bold"'
            raise FileError(own, f"text.{name}.font: {cause}") from None
    return theme


def _merged(usual: Any, own: Any) -> Any:
    if not (isinstance(usual, dict) and isinstance(own, dict)):
        return own
    return usual | {key: _merged(usual.get(key), value) for key, value in own.items()}
