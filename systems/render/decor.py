"""Works out a tile's decor: its ground picture, river, road, edges, site and props.

All random choices are seeded by the hex's coordinates, so a tile looks the same each time that it is drawn.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from operator import mul
from random import Random
from typing import Any, NamedTuple

from components import Coat, HexPos, River, Road, Site, Sprite, States
from components.cell import Cell
from components.grid import Point
from components.ui.settings import parse_color
from systems import rules
from systems.render.atlas import SpriteCatalog
from systems.render.gpu import WHITE, gl_color
from systems.render.segments import (
    Segment,
    SegmentLayer,
    drop_segments,
    edge_segments,
    glint_segments,
    point_on_side,
    random_point,
    river_segments,
    road_segments,
)
from systems.view.viewer import shown_edge, shown_tile

_RARE_PROP_CHANCE = 1 / 3
_TRIES_PER_PROP = 7
# A prop wider than this fraction of a hex does not fit beside a river or a road, so it is drawn smaller there.
_LARGE_PROP_SIZE = 0.6
# The shader multiplies a picture by its tint, which can only darken it. To make up for that, the colour of a `Coat` (a
# stain on a tile) is multiplied by this factor before it is used as a tint.
_COAT_BRIGHTENING = 1.7
# A prop with `tinted = true` takes on the ground's colour. Pixels of this grey come out as exactly that colour.
_NEUTRAL_GREY = 0xC0
# The props on an edge between two hexes, such as a hedge's bushes, stand at these fractions of the edge's length.
_EDGE_PROP_POSITIONS = (1 / 6, 1 / 2, 5 / 6)


class Look(NamedTuple):
    """All the components of a tile that affect how it is drawn."""

    sprite: Sprite
    site: Site | None
    river: River | None
    road: Road | None
    coat: Coat | None


class BillboardLayer:
    """The order in which a tile's pictures are drawn. Rivers, roads and edges are drawn just before `PROP`."""

    CLIPPED_GROUND = 0
    OVERHANGING_GROUND = 1
    # This layer holds props that a tall ground picture in front may hide. They are depth-sorted with such pictures.
    OCCLUDED_PROP = 2
    PROP = 3
    # Waves, flames and the like are drawn in every frame, on top of the cached map.
    ANIMATED_PROP = 4


class Billboard(NamedTuple):
    """A picture from the `SpriteCatalog` that stands at (x, y), in world pixels from its tile's centre."""

    x: float
    y: float
    half_width: float
    extent_below: float
    extent_above: float
    red: float
    green: float
    blue: float
    catalog_index: int
    layer: int


class BillboardCol:
    """The columns of an array whose rows are `Billboard`s."""

    X = 0
    Y = 1
    GEOMETRY = slice(0, 5)
    RED = 5
    TINT = slice(5, 8)
    CATALOG_INDEX = 8
    LAYER = 9


def look_at(pos: HexPos) -> Look | None:
    """Returns the `Look` of the tile on a hex as the viewer last saw it, or None if the viewer knows no tile there."""
    tile = shown_tile(pos)
    if tile is None:
        return None
    return Look(tile[Sprite], tile.get(Site), tile.get(River), tile.get(Road), _combined_coat(tile))


def _combined_coat(components: Mapping[type, Any]) -> Coat | None:
    """Merges a tile's own `Coat` (a stain and extra props) with those of its tile states, such as "burning"."""
    coat: Coat | None = components.get(Coat)
    if States not in components:
        return coat
    for state in Cell(states=components[States].ids).state_rules(rules()).values():
        coat = coat or Coat("#808080", 0)
        props = (*coat.props, *state.props)
        coat = Coat(state.color, state.stain, props) if state.color else Coat(coat.color, coat.strength, props)
    return coat


def decorate(pos: HexPos, look: Look, catalog: SpriteCatalog) -> tuple[list[Segment], list[Billboard]]:
    """Returns the line segments (river, road, edges) and the pictures (ground, props) that are drawn on a tile."""
    sprite, _, river, road, coat = look
    layout = catalog.layout
    rng = Random(f"{pos.q},{pos.r}")
    segments = river_segments(pos, river, sprite, coat, layout, rng) if river else []
    if road:
        segments += road_segments(road, sprite, coat, segments, layout, rng)
    else:
        # Glints (moving streaks on a river) are drawn on top of everything, and would show on a bridge. A tile with a
        # road therefore gets none.
        segments += glint_segments(segments)
    if segments:
        segments += drop_segments(pos, sprite, segments, layout)

    billboards = []
    ground = catalog.ground_index_at(pos, sprite)
    if ground is not None:
        layer = BillboardLayer.OVERHANGING_GROUND if sprite.overhang else BillboardLayer.CLIPPED_GROUND
        takes_stain = sprite.overhang or sprite.pictures
        tint = _coat_tint(coat) if coat and takes_stain else WHITE
        billboards.append(_billboard(catalog, ground, (catalog.entries[ground].x_offset, 0), 1, tint, layer))
    billboards += _scatter_props(pos, look, segments, catalog, rng)

    for side, edge_id in _edge_ids_by_side(pos).items():
        edge = rules().edge[edge_id]
        segments += edge_segments(pos, side, edge.color, layout)
        if edge.prop in catalog.prop_variants:
            variants = catalog.prop_variants[edge.prop]
            for number, share in enumerate(_EDGE_PROP_POSITIONS):
                point = point_on_side(side, share, layout)
                index = variants[number % len(variants)]
                layer = BillboardLayer.ANIMATED_PROP if catalog.entries[index].frame_count > 1 else BillboardLayer.PROP
                billboards.append(_billboard(catalog, index, point, layer=layer))
    return segments, billboards


def _edge_ids_by_side(pos: HexPos) -> dict[int, str]:
    """Returns the id of each edge, such as a cliff, that borders a hex, keyed by the number of the side."""
    if not rules().edge:
        return {}
    edge_ids = (shown_edge(pos, neighbor) for neighbor in pos.neighbors())
    return {side: edge_id for side, edge_id in enumerate(edge_ids) if edge_id}


def _scatter_props(
    pos: HexPos, look: Look, segments: list[Segment], catalog: SpriteCatalog, rng: Random
) -> Iterator[Billboard]:
    """Yields a tile's props, spread apart and clear of its river and road. A prop that finds no room is left out."""
    is_occluded = catalog.occluder_steps and not look.site and _is_behind_overhang(pos, catalog)
    static_layer = BillboardLayer.OCCLUDED_PROP if is_occluded else BillboardLayer.PROP
    site_prop = rules().site[look.site.id].prop if look.site else None
    obstacles = [segment for segment in segments if segment.layer in (SegmentLayer.RIVER_BANK, SegmentLayer.ROAD_VERGE)]
    taken: list[Point] = []
    for name in _choose_props(look, site_prop, catalog, rng):
        rule = rules().prop[name]
        index = rng.choice(catalog.prop_variants[name])
        if name == site_prop:
            size = 1.0
            # A road leads right up to a site, so a site on a road is placed without avoiding the road or river.
            ignores_obstacles = look.road is not None
        else:
            size = rng.uniform(0.85, 1.08)
            # A prop as wide as its hex, such as a mountain, is drawn over a river. If it were shrunk and moved aside,
            # the tile would look as if it had a pass.
            ignores_obstacles = rule.size >= 1 and not look.road
        if ignores_obstacles:
            obstacles = []

        spread = rule.spread
        # The top of a prop, such as a tree's crown, must also avoid rivers and roads, or it would hide them.
        crown_height = 0.0
        if obstacles and rule.size > _LARGE_PROP_SIZE:
            size *= 0.62
            spread = 0.8
        elif obstacles:
            crown_height = catalog.entries[index].height * size * 0.45
        clearance = catalog.entries[index].width * size * 0.2

        tries = _TRIES_PER_PROP * (4 if obstacles else 1)
        candidates = [random_point(catalog.layout, spread, rng) for _ in range(tries)]
        discs = [((obstacle.x1, obstacle.y1), obstacle.radius + clearance) for obstacle in obstacles]
        if taken:
            candidates.sort(key=lambda point: _distance_to_nearest(point, taken), reverse=True)
        point = next((point for point in candidates if _is_clear(point, crown_height, discs)), None)
        if point:
            taken.append(point)
            is_animated = rule.motion or catalog.entries[index].frame_count > 1
            layer = BillboardLayer.ANIMATED_PROP if is_animated else static_layer
            yield _billboard(catalog, index, point, size, _prop_tint(name, rule.tinted, look, rng), layer)


def _choose_props(look: Look, site_prop: str | None, catalog: SpriteCatalog, rng: Random) -> list[str]:
    """Returns the ids of a tile's props that have a picture. A site's prop replaces the props of the terrain."""
    names = list(look.sprite.props)
    if look.sprite.rare_props and rng.random() < _RARE_PROP_CHANCE:
        names.append(rng.choice(look.sprite.rare_props))
    if site_prop in catalog.prop_variants:
        names = [site_prop]
    if look.coat:
        names += look.coat.props
    return [name for name in names if name in catalog.prop_variants]


def _is_clear(foot: Point, crown_height: float, discs: list[tuple[Point, float]]) -> bool:
    """Returns whether both the base and the top of a prop lie outside every disc, given by its centre and radius."""
    crown = foot[0], foot[1] + crown_height
    for center, radius in discs:
        if math.dist(foot, center) <= radius or math.dist(crown, center) <= radius:
            return False
    return True


def _distance_to_nearest(point: Point, others: list[Point]) -> float:
    return min(map(math.dist, repeat(point), others))


def _prop_tint(name: str, takes_ground_color: bool, look: Look, rng: Random) -> list[float]:
    """Returns the RGB factors for a prop's picture: the ground's colour if asked for, any stain, and random shading."""
    tint: Sequence[float] = WHITE
    if takes_ground_color:
        tint = [channel / _NEUTRAL_GREY for channel in parse_color(look.sprite.color)[:3]]
    # A tile's Coat stains the props on the tile, except those that the Coat itself adds, such as a fire's flames.
    if look.coat and name not in look.coat.props:
        tint = list(map(mul, tint, _coat_tint(look.coat)))
    brightness = rng.uniform(0.94, 1.04)
    return [brightness * channel for channel in tint]


def _coat_tint(coat: Coat) -> list[float]:
    """Returns the RGB factors that stain a picture with a coat's colour. At strength 0, all three are 1."""
    return [1 + (channel * _COAT_BRIGHTENING - 1) * coat.strength for channel in gl_color(coat.color)[:3]]


def _is_behind_overhang(pos: HexPos, catalog: SpriteCatalog) -> bool:
    """Returns whether the tall ground picture of a tile in front covers part of the tile on `pos`."""
    for step in catalog.occluder_steps:
        pos_in_front = pos + step
        tile = shown_tile(pos_in_front)
        if tile:
            ground = catalog.ground_index_at(pos_in_front, tile[Sprite])
            if ground is not None and catalog.occludes(step, catalog.entries[ground].top_overhang):
                return True
    return False


def _billboard(
    catalog: SpriteCatalog,
    index: int,
    point: Point,
    size: float = 1,
    tint: Sequence[float] = WHITE,
    layer: int = BillboardLayer.PROP,
) -> Billboard:
    """Returns the catalog's picture number `index` as a `Billboard` that stands on `point`, scaled by `size`."""
    entry = catalog.entries[index]
    red, green, blue = tint
    extent_above = (entry.height - entry.foot) * size
    return Billboard(*point, entry.width * size / 2, entry.foot * size, extent_above, red, green, blue, index, layer)
