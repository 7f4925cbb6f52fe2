"""`hexfarer map`: writes a part of the world as a picture, a CSV table or a Tiled map."""

import re
from pathlib import Path

import numpy as np

from components import HexPos
from components.errors import UserError, quoted
from components.grid import DIRECTIONS, Orientation
from game.maps.map_array import (
    MAX_MAP_RADIUS,
    MAX_MAP_TURNS,
    ProgressBar,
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
from game.spec import seed_or_random
from game.storage import FileError
from game.terminal import count_of, say, warn, with_progress, without_progress
from game.toml_files import load_settings_or_defaults
from systems.generation.endless import EndlessWorld

_DEFAULT_RADIUS = 40
# A progress bar is shown only for a map that reaches one of these sizes.
_PROGRESS_MIN_RADIUS = 250
_PROGRESS_MIN_HEXES = 3 * _PROGRESS_MIN_RADIUS**2
_PROGRESS_MIN_HEXES_TIMES_TURNS = 20_000_000


def draw_map(
    output: Path,
    seed: str | None,
    radius: int | None,
    center: str | None,
    mods: list[str],
    map_file: Path | None,
    orientation: Orientation | None,
    turns: int = 0,
    art: bool = False,
    hex_size: int | None = None,
) -> None:
    """Writes the hexes within `radius` of `center` to the file `output`, as a picture, a CSV table or a Tiled map.

    Without `radius` and `center`, a `map_file` or a finite world is written whole.
    """
    _check_options(output, turns, art, hex_size)
    check_output_path(output, [map_file] if map_file else [])
    loaded = load_mods(mods)
    rules = loaded.rules
    reader = read_map(map_file, rules) if map_file else None
    drawn = reader.to_command(MAX_MAP_TILES) if reader else None
    check_output_path(output, loaded.inputs + (reader.inputs if reader else []))
    settings, warnings = load_settings_or_defaults()
    warnings = warnings + startup_warnings(loaded)
    if reader:
        warnings += reader.notes
        seed = reader.seed if seed is None else seed
        orientation = orientation or reader.orientation
    for warning in warnings:
        warn(warning)
    seed = seed_or_random(seed)
    orientation = orientation or rules.orientation or settings.orientation

    progress = _progress_if((radius or 0) >= _PROGRESS_MIN_RADIUS)
    world = EndlessWorld(seed, rules, loaded.app.passes)
    if drawn and map_file and radius is None:
        if center is not None:
            raise UserError("With --map, --center needs a --radius too.")
        land = array_of_drawn_map(drawn, rules, seed, map_file.name)
        summary = f"the tiles of {map_file}"
    elif rules.world.is_finite and radius is None and center is None:
        progress = _progress_if(rules.world.hex_count >= _PROGRESS_MIN_HEXES)
        with blame_mods(loaded.mods):
            land = array_of_finite_world(world, progress)
        summary = f"the whole world, {rules.world.outline}, of the seed {quoted(seed)}"
    else:
        radius = _DEFAULT_RADIUS if radius is None else radius
        default_center = drawn.landmarks.center if drawn else HexPos(0, 0)
        center_hex = default_center if center is None else _parse_hex(center)
        if art and drawn is None and not rules.world.is_finite:
            _check_poster_size_early(radius, orientation, hex_size)
        with blame_mods(loaded.mods):
            land = array_of_region(world, center_hex, radius, drawn, progress)
        summary = f"radius {radius} about {center_hex.q},{center_hex.r}, of the seed {quoted(seed)}"

    if art:
        hex_size = choose_hex_size(land.rim(), orientation, hex_size)
    if turns:
        has_land_beyond = radius is not None and (drawn is None or rules.generation.beyond_map == "endless")
        turn_progress = _progress_if(turns * land.terrain.size >= _PROGRESS_MIN_HEXES_TIMES_TURNS)
        with blame_mods(loaded.mods):
            change_count = let_turns_pass(land, turns, world if has_land_beyond else None, turn_progress)
        summary += f", after {count_of(change_count, 'change')} in {count_of(turns, 'turn')}"
    if art:
        poster = write_poster(land, output, orientation, hex_size, loaded.pictures, with_progress)
        notes = poster.notes
        width, height = poster.size
        summary += f", in {width:,} by {height:,} pixels, {poster.hex_size} to a hex"
    else:
        notes = write_map(land, output, orientation, loaded.pictures, progress)
    for note in notes:
        warn(note)
    say(f"Wrote {output}: {summary}.")


def _check_options(output: Path, turns: int, art: bool, hex_size: int | None) -> None:
    if not 0 <= turns <= MAX_MAP_TURNS:
        raise UserError(f"The turns must be from 0 to {MAX_MAP_TURNS:,}, not {turns}.")
    if hex_size is not None and not art:
        raise UserError("--hex-size is for posters: add --art.")
    if art and output.suffix.lower() != ".png":
        raise FileError(output, "a poster's name must end in .png")


def _check_poster_size_early(radius: int, orientation: Orientation, hex_size: int | None) -> None:
    """Raises UserError if a poster of this radius would be too large.

    The check runs before the land is generated, so that the user does not wait in vain.
    """
    if 0 <= radius <= MAX_MAP_RADIUS:
        corner_qs, corner_rs = np.array(DIRECTIONS).T * radius
        choose_hex_size((corner_qs, corner_rs), orientation, hex_size)


def _progress_if(is_slow: bool) -> ProgressBar:
    """Returns a function that wraps a loop's steps: with a progress bar if `is_slow`, and otherwise without one."""
    return with_progress if is_slow else without_progress


def _parse_hex(text: str) -> HexPos:
    match = re.fullmatch(r"\s*\(?\s*([-+]?\d{1,20})\s*,\s*([-+]?\d{1,20})\s*\)?\s*", text)
    if not match:
        raise UserError(f'The centre must be two whole numbers, such as 12,-40, not "{text}".')
    return HexPos(int(match[1]), int(match[2]))
