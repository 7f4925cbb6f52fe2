"""Makes a mod whose terrains show a Tiled map's own art, for `hexfarer new-mod --from MAP`.

Each distinct stack of tiles on the map, such as a tree on grass, becomes one new terrain. The importer matches each
stack to a terrain of the base game, and the new terrain copies that terrain's tags, movement cost and other gameplay
keys.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from typing import Any
from unicodedata import normalize

import tomli_w

from components.features import sanitize_name
from components.rules import Rules, TerrainRule
from components.ui.settings import parse_color
from game.maps.map_reader import MapReader
from game.maps.notation import generated_terrains, nearest_in_color
from game.maps.tiled.file_format import TILED_SUFFIXES
from game.maps.tiled.stack_pictures import paint_stack
from game.maps.tiled.tile_stacks import MIN_GROUND_COVERAGE, DrawnTile, TileStack, TileStacks
from game.maps.tiled.tile_terrains import terrains_in_labels
from game.maps.tiled.tiled_import import read_tiled, reporting_damage
from game.storage import FileError

_GAMEPLAY_KEYS = {"tags", "passable", "move_cost", "blocks_sight", "shore"}
_MAX_NAME_LENGTH = 40
# A terrain that covers at least this fraction of the map is generated beyond the map too, even if its label suggests a
# building.
_MIN_COMMON_FRACTION = 0.15
_MAX_UNUSED_TILES_TRIED = 2000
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
    if path.suffix.lower() not in TILED_SUFFIXES:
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

        picture = paint_stack(terrain.stack, stacks)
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
