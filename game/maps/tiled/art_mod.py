"""Makes a mod whose terrains are a Tiled map's own tiles."""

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
from game.maps.notation import best_described, growing, nearest_in_color
from game.maps.tiled.ground_choice import GROUND_FROM
from game.maps.tiled.stack_pictures import painted
from game.maps.tiled.tile_stacks import Piece, TileStack, TileStacks
from game.maps.tiled.tiled_import import read_tiled, reporting_damage
from game.storage.files import FileError

_TILED_SUFFIXES = (".tmx", ".tmj", ".json")
_HOW_IT_PLAYS = {"tags", "passable", "move_cost", "blocks_sight", "shore"}
_LONGEST_NAME = 40
_COMMON_SHARE = 0.15
_MOST_SPARES_TRIED = 2000
_INTRODUCTION = """\
# Each terrain is a tile of the map, or tiles that lie on one another there. Its `tiled` key names them.
# Its tags and how it plays are copied from the base terrain that it seemed to be: change any that are wrong.
"""


@dataclass
class ArtMod:
    """`files` are by their paths in the mod's folder. `notes` are for the user."""

    files: dict[str, bytes] = field(default_factory=dict)
    terrains: int = 0
    notes: list[str] = field(default_factory=list)


@dataclass
class _Kind:
    """A terrain to be. `like` is the base terrain that it is taken for."""

    stack: TileStack
    like: str
    hexes: int
    growth: dict[str, Any] = field(default_factory=lambda: {"weight": 0})


def make_art_mod(path: Path, name: str, rules: Rules) -> ArtMod:
    if path.suffix.lower() not in _TILED_SUFFIXES:
        raise FileError(path, "only a Tiled map has pictures to take. Its name ends in .tmx, .tmj or .json")
    drawing, mod = MapReader(path, rules), ArtMod()
    stacks = read_tiled(drawing)
    with reporting_damage(drawing):
        kinds = _kinds_on_the_map(drawing, stacks)
        # With nothing of its own to walk on, the map needs the base game's land around it.
        replaces = any(rules.terrain[kind.like].passable for kind in kinds)
        room = (rules.schema.tables["terrain"].max_entries or 0) - (0 if replaces else len(rules.terrain))
        if len(kinds) > room:
            mod.notes.append(
                f"The map has {len(kinds):,} kinds of hex, and a mod has room for {room}. "
                "The rarest show only their ground, or else the terrain that is most like it."
            )
            kinds = _with_bare_grounds_first(kinds, stacks)[:room]
        if replaces:
            _share_out_the_world(_wild_kinds(kinds, stacks, rules), rules)
        kinds += _spare_kinds(kinds, stacks)[: room - len(kinds)]
        header = {"name": name} | ({"replaces": ["terrain"]} if replaces else {})
        tables = [_table("mod", header), *_tables(kinds, stacks, rules, replaces, mod)]
    mod.files["rules.toml"], mod.terrains = "\n".join([_INTRODUCTION, *tables]).encode(), len(kinds)
    return mod


def _kinds_on_the_map(drawing: MapReader, stacks: TileStacks) -> list[_Kind]:
    """The commonest first."""
    kinds = []
    for stack, hexes in stacks.hexes().items():
        # A hex that has only a faint overlay has no terrain.
        terrains = Counter(drawing.tiles[pos] for pos in hexes if pos in drawing.tiles)
        if terrains:
            kinds.append(_Kind(stack, terrains.most_common(1)[0][0], terrains.total()))
    if not kinds:
        raise drawing.fault("has no tiles that show.")
    return sorted(kinds, key=lambda kind: -kind.hexes)


def _label_of(stack: TileStack, stacks: TileStacks) -> str:
    """What the topmost tile that has a name is called, unless that lies under the ground."""
    gids = [piece.gid for piece in reversed(stack)]
    tiles = map(stacks.terrains.tilesets.tile, gids[: gids.index(stacks.ground_of(stack)) + 1])
    labels = (sanitize_name(text) for tile in tiles for text in tile.labels.values())
    return next((label for label in labels if 0 < len(label) <= _LONGEST_NAME), "")


def _with_bare_grounds_first(kinds: list[_Kind], stacks: TileStacks) -> list[_Kind]:
    bare: dict[TileStack, _Kind] = {}
    for kind in kinds:
        stack = (Piece(stacks.ground_of(kind.stack)),)
        bare.setdefault(stack, _Kind(stack, kind.like, 0)).hexes += kind.hexes
    return [*sorted(bare.values(), key=lambda kind: -kind.hexes), *(kind for kind in kinds if kind.stack not in bare)]


def _spare_kinds(kinds: list[_Kind], stacks: TileStacks) -> list[_Kind]:
    """The tilesets' other ground, for the editor's palette and for other maps."""
    terrains, taken = stacks.terrains, {stacks.text_of(kind.stack) for kind in kinds}
    spares = []
    for gid in terrains.gids_beside({piece.gid for kind in kinds for piece in kind.stack})[:_MOST_SPARES_TRIED]:
        with suppress(FileError):
            text = stacks.text_of((Piece(gid),))
            if text not in taken and terrains.look(gid).cover >= GROUND_FROM and (like := terrains.terrain(gid)):
                taken.add(text)
                spares.append(_Kind((Piece(gid),), like, 0))
    return spares


def _wild_kinds(kinds: list[_Kind], stacks: TileStacks, rules: Rules) -> list[_Kind]:
    """A rare tile whose name is no kind of ground, such as Bridge, is something built."""
    least = _COMMON_SHARE * sum(kind.hexes for kind in kinds)
    labels = (_label_of(kind.stack, stacks) for kind in kinds)
    wild = [
        kind
        for kind, label in zip(kinds, labels, strict=True)
        if kind.hexes >= least or not label or best_described(rules, [label])
    ]
    return wild if any(rules.terrain[kind.like].passable for kind in wild) else kinds


def _share_out_the_world(kinds: list[_Kind], rules: Rules) -> None:
    """Beyond the map, its tiles grow in the climates of the base terrains that are most like them."""
    alike, total = defaultdict(list), sum(kind.hexes for kind in kinds)
    for kind in kinds:
        alike[kind.like].append(kind)
    heirs = {like: [rules.terrain[like]] for like in alike}
    for rule in (rules.terrain[key] for key in growing(rules) if key not in alike):
        scores = {like: _likeness(rules.terrain[like], rule) for like in alike}
        best = [like for like, score in scores.items() if score == max(scores.values())]
        heirs[nearest_in_color(rules, best, parse_color(rule.color)[:3])].append(rule)
    for like, inherited in heirs.items():
        fields = [name for name in inherited[0].where if all(name in rule.where for rule in inherited)]
        spans = {name: [edge for rule in inherited for edge in rule.where[name]] for name in fields}
        where = {name: [min(edges), max(edges)] for name, edges in spans.items()}
        # What lies on a tile may be a road or a house, which should not be strewn about.
        plain = [kind for kind in alike[like] if len(kind.stack) == 1] or alike[like]
        for kind in plain:
            kind.growth = {"weight": max(0.01, round(100 * kind.hexes / total, 2)), "where": where}


def _likeness(own: TerrainRule, other: TerrainRule) -> tuple[bool, bool, int]:
    """Where nothing is like a terrain at all, open ground takes its place."""
    shared = len({*own.tags} & {*other.tags})
    return shared > 0, own.passable == (other.passable or not shared), 2 * shared - len(own.tags)


def _tables(kinds: list[_Kind], stacks: TileStacks, rules: Rules, replaces: bool, mod: ArtMod) -> list[str]:
    # An id that is also a tag or a site's would change what the rules mean by that word.
    tags = {tag for rule in rules.terrain.values() for tag in rule.tags}
    taken = {"river", "road", *tags, *rules.site, *rules.state, *(() if replaces else rules.terrain)}
    tables, cut = [], []
    for kind in kinds:
        label, picture = _label_of(kind.stack, stacks), painted(kind.stack, stacks)
        prefix = "" if replaces else "tiled_"
        taken.add(key := _free_id(prefix + (label or kind.like), taken, kind.like))
        picture.image.save(data := BytesIO(), "PNG")
        mod.files[f"art/{key}.png"] = data.getvalue()
        cut += [key] * picture.is_cut
        table = {
            **({"name": label[0].upper() + label[1:]} if label else {}),
            "tiled": [stacks.text_of(kind.stack)],
            "color": picture.color,
            "pictures": [f"art/{key}.png"],
            "overhang": picture.overhang,
            **rules.terrain[kind.like].model_dump(include=_HOW_IT_PLAYS, exclude_defaults=True),
            **kind.growth,
        }
        tables.append(f"# Taken for {kind.like}. Hexes on the map: {kind.hexes:,}.\n" + _table(f"terrain.{key}", table))
    if cut:
        mod.notes.append(f"These pictures stand too far out of their hex, and are cut short: {', '.join(cut)}.")
    return tables


def _free_id(name: str, taken: set[str], otherwise: str) -> str:
    """It names a file too, so it is in small letters from a to z, and is no device of Windows.

    >>> _free_id("ForêtNoire", set(), "grass"), _free_id("Aux", set(), "grass"), _free_id("森", {"grass"}, "grass")
    ('foret_noire', 'grass', 'grass_2')
    """
    plain = normalize("NFKD", name).encode("ascii", "ignore").decode()
    stem = "_".join(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower()))[:_LONGEST_NAME]
    stem = stem if re.match(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z]", stem) else otherwise
    return next(key for key in chain([stem], (f"{stem}_{number}" for number in count(2))) if key not in taken)


def _table(heading: str, values: Mapping[str, object]) -> str:
    return f"[{heading}]\n" + "".join(f"{key} = {_inline(value)}\n" for key, value in values.items())


def _inline(value: object) -> str:
    """tomli_w would spread each list and table over many lines."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_inline(item)}" for key, item in value.items()) + " }" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return tomli_w.dumps({"v": value}).removeprefix("v = ").rstrip("\n")
