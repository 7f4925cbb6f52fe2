"""`hexfarer map`"""

import re
from pathlib import Path

import numpy as np

from components import HexPos
from components.errors import UserError, quoted
from components.grid import DIRECTIONS, Orientation
from game.maps.map_array import (
    MAX_MAP_RADIUS,
    MAX_MAP_TURNS,
    array_of_drawn_map,
    array_of_finite_world,
    array_of_region,
    let_turns_pass,
)
from game.maps.map_files import check_output_path, read_map, write_map
from game.maps.map_reader import MAX_MAP_TILES
from game.maps.poster_file import write_poster
from game.maps.poster_layout import choose_hex_size
from game.mods.loading import load_mods
from game.mods.mod_code import blame_mods
from game.mods.rules_warnings import startup_warnings
from game.seeds import seed_or_random
from game.storage.files import FileError
from game.terminal import say, warn, with_progress, without_progress
from game.window.settings_file import load_settings_or_defaults
from systems.generation.endless import EndlessWorld

USUAL_RADIUS = 40
_PROGRESS_FROM_RADIUS = 250
_PROGRESS_FROM_WORK = 20_000_000


def draw_map(
    output: Path,
    seed: str | None,
    radius: int | None,
    center: str | None,
    mods: list[str],
    source: Path | None,
    orientation: Orientation | None,
    turns: int = 0,
    art: bool = False,
    hex_size: int | None = None,
) -> None:
    if not 0 <= turns <= MAX_MAP_TURNS:
        raise UserError(f"The turns must be from 0 to {MAX_MAP_TURNS:,}, not {turns}.")
    if hex_size is not None and not art:
        raise UserError("--hex-size is for posters: add --art.")
    if art and output.suffix.lower() != ".png":
        raise FileError(output, "a poster's name must end in .png")
    check_output_path(output, [source] if source else [])
    loadout = load_mods(mods)
    drawing = read_map(source, loadout.rules) if source else None
    drawn = drawing.command(MAX_MAP_TILES) if drawing else None
    seed = seed_or_random(drawing.seed if drawing and seed is None else seed)
    check_output_path(output, loadout.inputs + (drawing.inputs if drawing else []))
    settings, warnings = load_settings_or_defaults()
    for warning in warnings + startup_warnings(loadout) + (drawing.notes if drawing else []):
        warn(warning)

    own_orientation = (drawing.orientation if drawing else None) or loadout.rules.orientation
    orientation = orientation or own_orientation or settings.orientation
    progress = with_progress if (radius or 0) >= _PROGRESS_FROM_RADIUS else without_progress
    world = EndlessWorld(seed, loadout.rules, loadout.app.passes)
    if drawn and source and radius is None:
        if center is not None:
            raise UserError("With --map, --center needs a --radius too.")
        land, what = array_of_drawn_map(drawn, loadout.rules, seed, source.name), f"the tiles of {source}"
    elif (shape := loadout.rules.world).is_finite and radius is None and center is None:
        progress = with_progress if shape.hex_count >= 3 * _PROGRESS_FROM_RADIUS**2 else without_progress
        with blame_mods(loadout.mods):
            land = array_of_finite_world(world, progress)
        what = f"the whole world, {shape.outline}, of the seed {quoted(seed)}"
    else:
        radius = USUAL_RADIUS if radius is None else radius
        usual_middle = drawn.landmarks.center if drawn else HexPos(0, 0)
        middle = usual_middle if center is None else _parse_hex(center)
        if art and drawn is None and not shape.is_finite and 0 <= radius <= MAX_MAP_RADIUS:
            # A refusal should not wait for the land to grow.
            qs, rs = np.array(DIRECTIONS).T * radius
            choose_hex_size((qs, rs), orientation, hex_size)
        with blame_mods(loadout.mods):
            land = array_of_region(world, middle, radius, drawn, progress)
        what = f"radius {radius} about {middle.q},{middle.r}, of the seed {quoted(seed)}"
    if art:
        hex_size = choose_hex_size(land.rim(), orientation, hex_size)
    if turns:
        endless = radius is not None and (drawn is None or loadout.rules.generation.beyond_map == "endless")
        slow = turns * land.terrain.size >= _PROGRESS_FROM_WORK
        with blame_mods(loadout.mods):
            count = let_turns_pass(land, turns, world if endless else None, with_progress if slow else without_progress)
        what += f", after {count:,} change{'s' * (count != 1)} in {turns:,} turn{'s' * (turns != 1)}"
    if art:
        poster = write_poster(land, output, orientation, hex_size, loadout.pictures, with_progress)
        for note in poster.notes:
            warn(note)
        what += f", in {poster.size[0]:,} by {poster.size[1]:,} pixels, {poster.hex_size} to a hex"
    else:
        write_map(land, output, orientation, loadout.pictures, progress)
    say(f"Wrote {output}: {what}.")


def _parse_hex(text: str) -> HexPos:
    if found := re.fullmatch(r"\s*\(?\s*([-+]?\d{1,20})\s*,\s*([-+]?\d{1,20})\s*\)?\s*", text):
        return HexPos(int(found[1]), int(found[2]))
    raise UserError(f'The centre must be two whole numbers, such as 12,-40, not "{text}".')
