"""Makes a mod whose terrains show a Tiled map's own art, for `hexfarer new-mod --from MAP`.

Each distinct stack of tiles on the map, such as a tree on grass, becomes one new terrain. The importer matches each
stack to a terrain of the base game, and the new terrain copies that terrain's tags, movement cost and other gameplay
keys.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import tomli_w
from PIL import Image, ImageOps

from components.features import sanitize_name
from components.rules import Rules, TerrainRule
from components.ui.settings import parse_color
from game.maps.map_reader import MapReader
from game.maps.notation import generated_terrains, nearest_in_color
from game.maps.tiled.file_format import FLIPPED_HORIZONTALLY, FLIPPED_VERTICALLY, TiledGrid
from game.maps.tiled.tile_stacks import MIN_GROUND_COVERAGE, DrawnTile, TileStack, TileStacks
from game.maps.tiled.tile_terrains import terrains_in_labels
from game.maps.tiled.tiled_import import read_tiled, reporting_damage
from game.mods.media import MAX_PICTURE_SIDE
from game.storage import FileError

_TILED_SUFFIXES = (".tmx", ".tmj", ".json")
_GAMEPLAY_KEYS = {"tags", "passable", "move_cost", "blocks_sight", "shore"}
_MAX_NAME_LENGTH = 40
# A terrain that covers at least this fraction of the map is generated beyond the map too, even if its label suggests a
# building.
_MIN_COMMON_FRACTION = 0.15
_MAX_UNUSED_TILES_TRIED = 2000
# A tile up to this many pixels across is assumed to be pixel art, and is rotated without blurring.
_MAX_PIXEL_ART_SIDE = 64
# A terrain's picture is cropped where it sticks out of its hex by more than this many hexes on each side. The rules
# allow a total overhang of four hexes on each axis.
_MAX_OVERHANG = {"left": 1.5, "top": 3, "right": 1.5, "bottom": 0.9}
_RULES_FILE_HEADER = """\
# Each terrain is a tile of the map, or tiles that lie on one another there. Its `tiled` key names them.
# Its tags and how it plays are copied from the base terrain that it seemed to be: change any that are wrong.
"""


@dataclass
class ArtMod:
    """A mod made from a Tiled map's art: its files keyed by relative path, its terrain count, and any warnings."""

    files: dict[str, bytes] = field(default_factory=dict)
    terrain_count: int = 0
    notes: list[str] = field(default_factory=list)


@dataclass
class _NewTerrain:
    """A terrain of the mod that is being made."""

    stack: TileStack
    base_terrain: str
    """The terrain of the base game that this one resembles."""
    hex_count: int
    """How many hexes of the Tiled map have this stack of tiles."""
    generation_keys: dict[str, Any] = field(default_factory=lambda: {"weight": 0})
    """The TOML keys that say where the terrain is generated beyond the map. The default weight of 0 means nowhere."""


def make_art_mod(path: Path, name: str, rules: Rules) -> ArtMod:
    """Returns a mod with a terrain for each stack of tiles on the Tiled map at `path`. It writes no files."""
    if path.suffix.lower() not in _TILED_SUFFIXES:
        raise FileError(path, "only a Tiled map has pictures to take. Its name ends in .tmx, .tmj or .json")
    reader = MapReader(path, rules)
    stacks = read_tiled(reader)
    mod = ArtMod()
    with reporting_damage(reader):
        terrains = _terrains_on_the_map(reader, stacks)
        header: dict[str, object] = {"name": name}
        capacity = rules.schema.tables["terrain"].max_entries or 0
        # A mod that has no passable terrain must keep the base game's terrains, or nobody could walk anywhere.
        replaces_base = _any_passable(terrains, rules)
        if replaces_base:
            header["replaces"] = ["terrain"]
        else:
            capacity -= len(rules.terrain)
        if len(terrains) > capacity:
            mod.notes.append(
                f"The map has {len(terrains):,} kinds of hex, and a mod has room for {capacity}. "
                "The rarest show only their ground, or else the terrain that is most like it."
            )
            terrains = _with_bare_ground_first(terrains, stacks)[:capacity]
        if replaces_base:
            _assign_climates(_natural_terrains(terrains, stacks, rules), rules)
        terrains += _terrains_of_unused_tiles(terrains, stacks)[: capacity - len(terrains)]
        tables = _add_pictures_and_format_tables(mod, terrains, stacks, rules, replaces_base)
    mod.files["rules.toml"] = "\n".join([_RULES_FILE_HEADER, _toml_table("mod", header), *tables]).encode()
    mod.terrain_count = len(terrains)
    return mod


def _any_passable(terrains: list[_NewTerrain], rules: Rules) -> bool:
    return any(rules.terrain[terrain.base_terrain].passable for terrain in terrains)


def _terrains_on_the_map(reader: MapReader, stacks: TileStacks) -> list[_NewTerrain]:
    """Returns a terrain for each distinct stack of tiles, with the commonest first."""
    terrains = []
    for stack, hexes in stacks.hexes_by_stack().items():
        # The import makes no tile on a hex that has only a faint overlay, so such hexes are not counted.
        imported_as = Counter(reader.tiles[pos] for pos in hexes if pos in reader.tiles)
        if imported_as:
            ((base_terrain, _),) = imported_as.most_common(1)
            terrains.append(_NewTerrain(stack, base_terrain, imported_as.total()))
    if not terrains:
        raise reader.error("has no tiles that show.")
    return sorted(terrains, key=lambda terrain: -terrain.hex_count)


def _with_bare_ground_first(terrains: list[_NewTerrain], stacks: TileStacks) -> list[_NewTerrain]:
    """Returns a terrain for each ground tile without its decoration, followed by the decorated terrains.

    The caller cuts off the end of the list when there are too many terrains, and this order keeps the plain ground.
    """
    bare: dict[TileStack, _NewTerrain] = {}
    for terrain in terrains:
        stack = (DrawnTile(stacks.ground_gid(terrain.stack)),)
        bare_terrain = bare.setdefault(stack, _NewTerrain(stack, terrain.base_terrain, 0))
        bare_terrain.hex_count += terrain.hex_count
    decorated = [terrain for terrain in terrains if terrain.stack not in bare]
    return sorted(bare.values(), key=lambda terrain: -terrain.hex_count) + decorated


def _terrains_of_unused_tiles(terrains: list[_NewTerrain], stacks: TileStacks) -> list[_NewTerrain]:
    """Returns terrains for the ground tiles that the map's tilesets have but the map does not use.

    These extra terrains appear in the map editor's palette, and let the mod open other maps that use the same tilesets.
    """
    addresses = {stacks.address_of(terrain.stack) for terrain in terrains}
    used_gids = {drawn.gid for terrain in terrains for drawn in terrain.stack}
    unused = []
    for gid in stacks.pictures.gids_in_same_tilesets(used_gids)[:_MAX_UNUSED_TILES_TRIED]:
        stack = (DrawnTile(gid),)
        with suppress(FileError):
            address = stacks.address_of(stack)
            if address in addresses or stacks.pictures.appearance(gid).coverage < MIN_GROUND_COVERAGE:
                continue
            base_terrain = stacks.terrains.terrain_of(gid)
            if base_terrain:
                addresses.add(address)
                unused.append(_NewTerrain(stack, base_terrain, 0))
    return unused


def _stack_label(stack: TileStack, stacks: TileStacks) -> str:
    """Returns a name for a stack of tiles: the first short class or property text that its tiles have in Tiled.

    The search goes from the top tile down to the ground tile. Returns "" if it finds no such text.
    """
    gids = [drawn.gid for drawn in reversed(stack)]
    for gid in gids[: gids.index(stacks.ground_gid(stack)) + 1]:
        for label in map(sanitize_name, stacks.tilesets.tile(gid).labels.values()):
            if 0 < len(label) <= _MAX_NAME_LENGTH:
                return label
    return ""


def _natural_terrains(terrains: list[_NewTerrain], stacks: TileStacks, rules: Rules) -> list[_NewTerrain]:
    """Returns the terrains that should be generated beyond the map. Rare buildings, such as a bridge, are left out.

    A terrain counts as a building if its tiles have a label in Tiled, and that label suggests none of the base game's
    terrains. If that would leave no passable terrain, all the terrains are returned.
    """
    common_from = _MIN_COMMON_FRACTION * sum(terrain.hex_count for terrain in terrains)
    natural = []
    for terrain in terrains:
        label = _stack_label(terrain.stack, stacks)
        if terrain.hex_count >= common_from or not label or terrains_in_labels(rules, [label]):
            natural.append(terrain)
    return natural if _any_passable(natural, rules) else terrains


def _assign_climates(terrains: list[_NewTerrain], rules: Rules) -> None:
    """Sets each new terrain's `weight` and `where` (its climate), so that they fill the world beyond the map.

    A new terrain gets the climate of the base game's terrain that it resembles. The climate of a base terrain that the
    map lacks goes to the most similar terrain that the map has.
    """
    terrains_by_base = defaultdict(list)
    for terrain in terrains:
        terrains_by_base[terrain.base_terrain].append(terrain)
    replaced_rules = {base: [rules.terrain[base]] for base in terrains_by_base}
    for absent in generated_terrains(rules):
        if absent not in terrains_by_base:
            rule = rules.terrain[absent]
            scores = {base: _similarity(rules.terrain[base], rule) for base in terrains_by_base}
            most_similar = [base for base, score in scores.items() if score == max(scores.values())]
            replaced_rules[nearest_in_color(rules, most_similar, parse_color(rule.color)[:3])].append(rule)

    total_hexes = sum(terrain.hex_count for terrain in terrains)
    for base, group in terrains_by_base.items():
        where = _combined_climate(replaced_rules[base])
        # A stack of several tiles may show a road or a house, which should not be scattered over the generated world.
        # Terrains that are a single tile are therefore preferred.
        undecorated = [terrain for terrain in group if len(terrain.stack) == 1]
        for terrain in undecorated or group:
            weight = max(0.01, round(100 * terrain.hex_count / total_hexes, 2))
            terrain.generation_keys = {"weight": weight, "where": where}


def _similarity(substitute: TerrainRule, absent: TerrainRule) -> tuple[bool, bool, int]:
    """Returns a sort key that is greater the better the terrain `substitute` can replace the terrain `absent`.

    Sharing a tag counts most. Next comes being equally passable or, if the two share no tag, simply being passable.
    """
    shared_tags = len(set(substitute.tags) & set(absent.tags))
    should_be_passable = absent.passable or not shared_tags
    return shared_tags > 0, substitute.passable == should_be_passable, 2 * shared_tags - len(substitute.tags)


def _combined_climate(terrains: list[TerrainRule]) -> dict[str, list[float]]:
    """Returns the narrowest climate ranges (a terrain's `where` key) that include those of all these terrains."""
    where = {}
    for climate_field in terrains[0].where:
        if all(climate_field in terrain.where for terrain in terrains):
            bounds = [bound for terrain in terrains for bound in terrain.where[climate_field]]
            where[climate_field] = [min(bounds), max(bounds)]
    return where


def _add_pictures_and_format_tables(
    mod: ArtMod, terrains: list[_NewTerrain], stacks: TileStacks, rules: Rules, replaces_base: bool
) -> list[str]:
    """Adds each terrain's picture to the mod's files, and returns each terrain's table as TOML."""
    # Conditions in the rules name terrains, tags, sites and tile states in the same way. A new terrain must therefore
    # not reuse one of those ids, or existing conditions would match it.
    tags = {tag for rule in rules.terrain.values() for tag in rule.tags}
    taken_ids = {"river", "road", *tags, *rules.site, *rules.state}
    prefix = ""
    if not replaces_base:
        taken_ids.update(rules.terrain)
        prefix = "tiled_"
    tables = []
    cropped_ids = []
    for terrain in terrains:
        label = _stack_label(terrain.stack, stacks)
        terrain_id = _unused_id(prefix + (label or terrain.base_terrain), taken_ids, terrain.base_terrain)
        taken_ids.add(terrain_id)

        picture = _paint_stack(terrain.stack, stacks)
        picture_path = f"art/{terrain_id}.png"
        buffer = BytesIO()
        picture.image.save(buffer, "PNG")
        mod.files[picture_path] = buffer.getvalue()
        if picture.is_cropped:
            cropped_ids.append(terrain_id)

        name_key = {"name": label[0].upper() + label[1:]} if label else {}
        keys = {
            **name_key,
            "tiled": [stacks.address_of(terrain.stack)],
            "color": picture.color,
            "pictures": [picture_path],
            "overhang": picture.overhang,
            **rules.terrain[terrain.base_terrain].model_dump(include=_GAMEPLAY_KEYS, exclude_defaults=True),
            **terrain.generation_keys,
        }
        comment = f"# Taken for {terrain.base_terrain}. Hexes on the map: {terrain.hex_count:,}.\n"
        tables.append(comment + _toml_table(f"terrain.{terrain_id}", keys))
    if cropped_ids:
        mod.notes.append(f"These pictures stand too far out of their hex, and are cut short: {', '.join(cropped_ids)}.")
    return tables


def _unused_id(name: str, taken: set[str], fallback: str) -> str:
    """Turns a name into a terrain id that is not in `taken`. It uses `fallback` if the name gives no valid id.

    The id also names a file, so it is lower-case ASCII, and is never a name that Windows reserves for a device.

    >>> _unused_id("ForêtNoire", set(), "grass"), _unused_id("Aux", set(), "grass"), _unused_id("森", {"sea"}, "sea")
    ('foret_noire', 'grass', 'sea_2')
    """
    ascii_name = normalize("NFKD", name).encode("ascii", "ignore").decode()
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", ascii_name)
    stem = "_".join(re.findall(r"[a-z0-9]+", spaced.lower()))[:_MAX_NAME_LENGTH]
    if not stem[:1].isalpha() or re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", stem):
        stem = fallback
    candidates = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def _toml_table(name: str, values: Mapping[str, object]) -> str:
    return f"[{name}]\n" + "".join(f"{key} = {_toml_value(value)}\n" for key, value in values.items())


def _toml_value(value: object) -> str:
    """Formats a value on one line. tomli_w alone would spread each list and table over many lines."""
    if isinstance(value, dict):
        items = ", ".join(f"{key} = {_toml_value(item)}" for key, item in value.items())
        return "{ " + items + " }" if items else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml_value, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return tomli_w.dumps({"key": value}).removeprefix("key = ").rstrip("\n")


class _StackPicture(NamedTuple):
    """A stack of tiles painted as one picture. `overhang` says by how many pixels each side sticks out of the hex."""

    image: Image.Image
    overhang: dict[str, float]
    color: str
    is_cropped: bool


class _PositionedImage(NamedTuple):
    """A picture, with the position of its top left corner in pixels from its cell's top left corner."""

    image: Image.Image
    x: int
    y: int


def _paint_stack(stack: TileStack, stacks: TileStacks) -> _StackPicture:
    """Paints a stack as Tiled draws it, into one picture that covers at least the whole hex."""
    grid = stacks.grid
    parts = [_transform_tile(drawn, stacks) for drawn in stack]
    hex_width, hex_height = grid.hex_size
    hex_left = (grid.cell_width - hex_width) / 2
    hex_top = (grid.cell_height - hex_height) / 2
    hex_right = hex_left + hex_width
    hex_bottom = hex_top + hex_height

    left = math.floor(min(hex_left, *(part.x for part in parts)))
    top = math.floor(min(hex_top, *(part.y for part in parts)))
    right = math.ceil(max(hex_right, *(part.x + part.image.width for part in parts)))
    bottom = math.ceil(max(hex_bottom, *(part.y + part.image.height for part in parts)))
    left = max(left, math.ceil(hex_left - _MAX_OVERHANG["left"] * hex_width))
    top = max(top, math.ceil(hex_top - _MAX_OVERHANG["top"] * hex_height))
    right = min(right, math.floor(hex_right + _MAX_OVERHANG["right"] * hex_width))
    bottom = min(bottom, math.floor(hex_bottom + _MAX_OVERHANG["bottom"] * hex_height))

    canvas = Image.new("RGBA", (right - left, bottom - top))
    is_cropped = False
    for image, x, y in parts:
        on_canvas = image.crop((left - x, top - y, right - x, bottom - y))
        is_cropped |= _count_visible_pixels(on_canvas) < _count_visible_pixels(image)
        canvas.alpha_composite(on_canvas)
    color = _mean_color(_PositionedImage(canvas, left, top), grid)

    scale = min(1, MAX_PICTURE_SIDE / max(canvas.size))
    if scale < 1:
        canvas = ImageOps.scale(canvas, scale, Image.Resampling.LANCZOS)
    margins = {"top": hex_top - top, "bottom": bottom - hex_bottom, "left": hex_left - left, "right": right - hex_right}
    overhang = {side: round(pixels * scale, 2) for side, pixels in margins.items() if pixels}
    return _StackPicture(canvas, overhang, color, is_cropped)


def _count_visible_pixels(image: Image.Image) -> int:
    return sum(image.getchannel("A").histogram()[1:])


def _transform_tile(drawn: DrawnTile, stacks: TileStacks) -> _PositionedImage:
    """Returns a tile's picture, stretched, flipped, rotated, faded and positioned as Tiled draws it."""
    tile = stacks.tilesets.tile(drawn.gid)
    grid = stacks.grid
    try:
        image = stacks.pictures.picture(tile)
    except FileError as error:
        raise FileError(tile.path, f"the picture of {tile.description} cannot be taken. {error}") from None
    if tile.is_stretched_to_cell:
        cell_size = (grid.cell_width, grid.cell_height)
        keeps_aspect = tile.tileset.get("fillmode") == "preserve-aspect-fit"
        image = ImageOps.pad(image, cell_size) if keeps_aspect else image.resize(cell_size)

    # Tiled aligns a picture with its cell's bottom left corner, and rotates it about its own centre.
    tileset_x, tileset_y = tile.offset
    layer_x, layer_y = drawn.pixel_offset
    center_x = tileset_x + layer_x + image.width / 2
    center_y = tileset_y + layer_y + grid.cell_height - image.height / 2
    if drawn.flip_flags & FLIPPED_HORIZONTALLY:
        image = ImageOps.mirror(image)
    if drawn.flip_flags & FLIPPED_VERTICALLY:
        image = ImageOps.flip(image)
    resampling = Image.Resampling.NEAREST if max(image.size) <= _MAX_PIXEL_ART_SIDE else Image.Resampling.BICUBIC
    image = image.rotate(-drawn.degrees, resampling, expand=True)
    image.putalpha(image.getchannel("A").point(lambda alpha: alpha * drawn.opacity_percent // 100))
    return _PositionedImage(image, math.floor(center_x - image.width / 2), math.floor(center_y - image.height / 2))


def _mean_color(picture: _PositionedImage, grid: TiledGrid) -> str:
    """Returns the mean colour of the part of the picture that lies in its hex, as "#rrggbb".

    If that part is fully transparent, the mean is taken over the whole picture.
    """
    all_pixels = np.asarray(picture.image)
    xs, ys = grid.sample_points
    rows = (ys - picture.y).astype(int).clip(0, picture.image.height - 1)
    columns = (xs - picture.x).astype(int).clip(0, picture.image.width - 1)
    pixels = all_pixels[rows, columns]
    if not pixels[:, 3].any():
        pixels = all_pixels.reshape(-1, 4)
    # Pixels are weighted by alpha. Adding 1e-9 avoids a division by zero if the whole picture is transparent.
    mean = np.average(pixels[:, :3], axis=0, weights=pixels[:, 3] + 1e-9)
    return "#" + bytes(mean.round().astype(np.uint8)).hex()
