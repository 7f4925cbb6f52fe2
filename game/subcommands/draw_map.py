"""`hexfarer map`"""

import re
from pathlib import Path

from components import HexPos
from components.errors import UserError
from components.grid import Orientation
from game.files import FileError, replacing
from game.maps.csv_map import write_csv
from game.maps.png_map import write_png
from game.maps.region import region
from game.mods.advice import warnings_about
from game.mods.code import blaming
from game.mods.faults import quoted
from game.mods.loading import load
from game.settings import load_theme
from game.subcommands.options import chosen_seed, stored_settings
from game.terminal import say, warn, with_progress, without_progress
from systems.generation.endless import EndlessWorld

_PROGRESS_FROM_RADIUS = 250


def draw_map(
    output: Path, seed: str | None, radius: int, center: str, mods: list[str], orientation: Orientation | None
) -> None:
    kind = output.suffix.lower()
    if kind not in (".png", ".csv"):
        raise FileError(output, "a map's name must end in .png or .csv")
    loadout, seed = load(mods), chosen_seed(seed)
    settings, warnings = stored_settings()
    for warning in warnings + warnings_about(loadout):
        warn(warning)
    progress = with_progress if radius >= _PROGRESS_FROM_RADIUS else without_progress
    with replacing(output) as file, blaming(loadout.mods):
        if output.exists() and any(path.exists() and output.samefile(path) for path in loadout.inputs):
            raise FileError(output, "is one of this map's inputs. Choose another name.")
        land = region(EndlessWorld(seed, loadout.rules, loadout.app.passes), _parse_hex(center), radius, progress)
        if kind == ".csv":
            write_csv(land, file, progress)
        else:
            write_png(land, file, orientation or settings.orientation, load_theme(), progress)
    say(f"Wrote {output}: radius {radius} about {center}, of the seed {quoted(seed)}.")


def _parse_hex(text: str) -> HexPos:
    if found := re.fullmatch(r"\s*\(?\s*([-+]?\d{1,20})\s*,\s*([-+]?\d{1,20})\s*\)?\s*", text):
        return HexPos(int(found[1]), int(found[2]))
    raise UserError(f'The centre must be two whole numbers, such as 12,-40, not "{text}".')
