"""The minimap: a small picture of the known land, on which a click pans the camera.

It shows the whole of a small finite board, and otherwise the land around the camera.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import starmap
from typing import Any, NamedTuple

import esper
import numpy as np
from numpy.typing import NDArray

from components import (
    Coat,
    DrawnMap,
    HexPos,
    Home,
    KnownLand,
    Layout,
    Line,
    Marker,
    Place,
    Rules,
    RulesChanged,
    Site,
    Sprite,
)
from components.grid import Point
from components.messages import changed_hexes
from components.ui.camera import Camera
from components.ui.settings import Theme, parse_color
from components.ui.view_state import Controls, Hotspots, Pointer, Viewer
from components.ui.widgets import Bitmap, Panel
from systems import cached, cached_until_change, has_resource, inbox, resource, rules, try_resource
from systems.actors import faction_of
from systems.core.fog import all_fogs
from systems.core.tiles import Tiles
from systems.terrain.land import coordinate_arrays
from systems.view.shown_entities import remembered_scenery, shown_markers
from systems.view.viewer import hiding_fog, shown_tile, viewed_fog

_CLICK_ACTION = "minimap"
# The minimap recentres on the camera once the camera is this fraction of the minimap's size from its middle.
_RECENTER_SHARE = 0.1
# A board of more hexes than this could not be fitted into the minimap with hexes of a visible size.
_MAX_FITTED_HEXES = 20_000
# The colour of a tile that is out of sight is multiplied by this factor.
_OUT_OF_SIGHT_SHADE = 0.62


class MinimapSystem(esper.Processor):
    """Keeps the minimap up to date from `RulesChanged` and the events about tiles, and pans the camera on a click."""

    def __init__(self) -> None:
        self._image: _MinimapImage | None = None
        self._bitmap: Bitmap | None = None
        self._viewer: Viewer | None = None

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        layout = resource(Layout)
        spacing = resource(Theme).spacing
        width, height = (round(side * camera.interface_scale) for side in spacing.minimap)
        scale = spacing.minimap_hex * camera.interface_scale / layout.width
        center = layout.pick(camera.x, camera.y)
        board = _fit_board(layout, width, height)
        is_fitted = board is not None and board.scale >= scale
        if board and is_fitted:
            center, scale = board
        small_layout = Layout(layout.orientation, layout.width * scale, layout.height * scale)
        changed = changed_hexes(inbox(object))

        image = self._image
        if image and resource(Controls).pressed(_CLICK_ACTION):
            _pan_to_click(image)
        is_outdated = inbox(RulesChanged) or try_resource(Viewer) != self._viewer
        if image is None or (image.layout, image.width) != (small_layout, width) or is_outdated:
            self._viewer = try_resource(Viewer)
            image = self._image = _MinimapImage(small_layout, center, width, height)
        elif center != image.center and (is_fitted or image.is_off_center(*layout.to_axial(camera.x, camera.y))):
            image.recenter(center)
        elif not changed:
            return
        image.update(changed)
        self._bitmap = image.bitmap()

    def panel(self) -> Panel | None:
        """Returns the minimap's panel, with the camera's view outlined, or None before the first frame has run."""
        if not (self._image and self._bitmap):
            return None
        camera = resource(Camera)
        layout = resource(Layout)
        window_corners = ((0, 0), (camera.width, 0), (camera.width, camera.height), (0, camera.height))
        axial_corners = (layout.to_axial(*camera.to_world(*corner)) for corner in window_corners)
        outline = tuple(self._image.clamped_pixel(q, r) for q, r in axial_corners)
        marks = [Line(outline, "guide", 1, closed=True)]
        for pos, color in sorted(_marker_colors().items()):
            dot = (self._image.clamped_pixel(*pos, margin=6 * camera.interface_scale),)
            marks += [Line(dot, "ink", 8), Line(dot, color, 5.5)]
        # Panels on lower layers are hidden first when the window is too small. With layer -3, the minimap goes first.
        return Panel(self._bitmap, "top-right", layer=-3, last=True, marks=tuple(marks))


class _Fit(NamedTuple):
    """The hex in the minimap's middle, and the minimap's pixels for one world pixel, at which a whole board shows."""

    center: HexPos
    scale: float


def _fit_board(layout: Layout, width: int, height: int) -> _Fit | None:
    """Returns how to show the whole board in a minimap of this size, or None if the land is endless or very large."""
    ends_with_map = has_resource(DrawnMap) and rules().generation.beyond_map == "nothing"
    if ends_with_map or has_resource(KnownLand):
        return _fit_tiles(layout, width, height)
    return _fit_world(layout, width, height)


@cached(Rules, max_size=1)
def _fit_world(layout: Layout, width: int, height: int) -> _Fit | None:
    world = rules().world
    is_small = world.is_finite and world.hex_count <= _MAX_FITTED_HEXES
    return _fit_hexes(world.hexes, layout, width, height) if is_small else None


@cached(Tiles, max_size=1)
def _fit_tiles(layout: Layout, width: int, height: int) -> _Fit | None:
    tiles = resource(Tiles).at
    if not 0 < len(tiles) <= _MAX_FITTED_HEXES:
        return None
    # A tile that some fog remembers still counts, or the minimap's scale would show that the tile has been removed.
    remembered = [pos for fog in all_fogs() for pos in fog.tiles]
    return _fit_hexes([*tiles, *remembered], layout, width, height)


def _fit_hexes(hexes: list[HexPos], layout: Layout, width: int, height: int) -> _Fit:
    xs, ys = layout.to_pixels(*coordinate_arrays(hexes))
    center = layout.pick(float(xs.min() + xs.max()) / 2, float(ys.min() + ys.max()) / 2)
    x, y = layout.center(center)
    # Three quarters of a hex are added on each side: a half for the outermost hexes, and the rest as a margin.
    half_width = np.abs(xs - x).max() + 0.75 * layout.width
    half_height = np.abs(ys - y).max() + 0.75 * layout.height
    return _Fit(center, float(min(width / half_width, height / half_height)) / 2)


@cached_until_change
def _marker_colors() -> dict[HexPos, str]:
    """Returns the colour of each dot on the minimap, by hex. Landmarks, home and markers in view get dots."""
    fog = viewed_fog()
    home = try_resource(Home)
    colors: dict[Place, str] = {}
    for place, memory in remembered_scenery():
        if memory.marker:
            colors[place] = _own_color(memory.marker) or "accent"
    for entity, (place, marker) in shown_markers():
        if marker.landmark:
            colors[place] = _own_color(marker) or "accent"
        elif fog and fog.faction is not None:
            colors[place] = _own_color(marker) or ("text" if faction_of(entity) == fog.faction else "danger")
        elif home and place == home.pos:
            colors[place] = "text"
        elif fog:
            colors[place] = "danger"
    return {place: color for place, color in colors.items() if isinstance(place, HexPos)}


def _own_color(marker: Marker) -> str | None:
    return None if marker.color == "#ffffff" else marker.color


def _pan_to_click(image: "_MinimapImage") -> None:
    """Sends the camera to the point of the world that the player has clicked on the minimap."""
    camera = resource(Camera)
    click = resource(Pointer).point
    area = next((spot.area for spot in resource(Hotspots).spots if spot.action == _CLICK_ACTION), None)
    if area and click:
        dx = (click[0] - area.middle[0]) * camera.pixel_ratio
        dy = (click[1] - area.middle[1]) * camera.pixel_ratio
        dq, dr = image.layout.to_axial(dx, dy)
        camera.goal = resource(Layout).to_pixels(image.center.q + dq, image.center.r + dr)


class _MinimapImage:
    """The colours of the hexes that the minimap shows. `layout` is the world's layout, scaled down to the minimap."""

    def __init__(self, layout: Layout, center: HexPos, width: int, height: int) -> None:
        self.layout = layout
        self.center = center
        self.width = width
        self.height = height
        self._grid = _sampling_grid(layout, width, height)
        # The hexes' colours are indexed by [q, r, RGB channel], where q and r count from `self._grid.corner`.
        self._colors = np.empty((*self._grid.shape, 3), np.uint8)
        self._read_hexes(np.ones(self._grid.shape, bool))

    def clamped_pixel(self, q: float, r: float, margin: float = 0) -> Point:
        """Converts axial coordinates to a pixel from the image's bottom left, at least `margin` inside the image."""
        x, y = self.layout.to_pixels(q - self.center.q, r - self.center.r)
        x = min(max(x + self.width / 2, margin), self.width - margin)
        y = min(max(y + self.height / 2, margin), self.height - margin)
        return x, y

    def is_off_center(self, q: float, r: float) -> bool:
        """Returns whether the axial point (q, r) is so far from the minimap's middle that the minimap must recentre."""
        x, y = self.clamped_pixel(q, r)
        return abs(x / self.width - 0.5) > _RECENTER_SHARE or abs(y / self.height - 0.5) > _RECENTER_SHARE

    def recenter(self, center: HexPos) -> None:
        """Scrolls the image to a new centre, and reads only the hexes that have come into it."""
        dq, dr = center - self.center
        self.center = center
        self._colors = np.roll(self._colors, (-dq, -dr), axis=(0, 1))
        q_count, r_count = self._grid.shape
        old_qs = np.arange(q_count)[:, None] + dq
        old_rs = np.arange(r_count) + dr
        self._read_hexes((old_qs < 0) | (old_qs >= q_count) | (old_rs < 0) | (old_rs >= r_count))

    def update(self, hexes: Iterable[tuple[int, int]]) -> None:
        """Reads the colours of these hexes again, skipping any that lie outside the image."""
        fog = hiding_fog()
        unknown_color = resource(Theme).rgba("chart")[:3]
        first_q, first_r = self.center + self._grid.corner
        q_count, r_count = self._grid.shape
        for pos in starmap(HexPos, hexes):
            q, r = pos.q - first_q, pos.r - first_r
            if 0 <= q < q_count and 0 <= r < r_count:
                tile = shown_tile(pos)
                shade = _OUT_OF_SIGHT_SHADE if fog and pos not in fog.in_view else 1
                self._colors[q, r] = [shade * channel for channel in _tile_color(tile)] if tile else unknown_color

    def bitmap(self) -> Bitmap:
        """Returns the minimap as a clickable widget, in which each pixel has the colour of the hex that it lies on."""
        pixels = self._colors.reshape(-1, 3).take(self._grid.hex_of_pixel, axis=0)
        return Bitmap(pixels.tobytes(), self.width, self.height, _CLICK_ACTION)

    def _read_hexes(self, mask: NDArray[np.bool_]) -> None:
        """Reads the colours of the hexes for which `mask` is true. A hex with no known tile gets the blank colour."""
        self._colors[mask] = resource(Theme).rgba("chart")[:3]
        qs, rs = (np.argwhere(mask) + (self.center + self._grid.corner)).T.tolist()
        fog = viewed_fog()
        candidates = fog.known if fog else resource(Tiles).at
        self.update(filter(candidates.__contains__, zip(qs, rs, strict=True)))


class _SamplingGrid(NamedTuple):
    """The block of hexes that covers the minimap. `corner` is its lowest q and r, relative to the centre hex."""

    corner: HexPos
    shape: tuple[int, int]
    # For each pixel from the top left, this holds the index of the pixel's hex in the flattened [q, r] array of hexes.
    hex_of_pixel: NDArray[np.int64]


@lru_cache(maxsize=4)
def _sampling_grid(layout: Layout, width: int, height: int) -> _SamplingGrid:
    """Works out which hex each pixel of a minimap of this size shows, relative to the hex at the minimap's centre."""
    xs = np.arange(width) + 0.5 - width / 2
    ys = height / 2 - 0.5 - np.arange(height)
    qs, rs = layout.pick_many(xs, ys[:, None])
    corner = HexPos(int(qs.min()), int(rs.min()))
    q_count = int(np.ptp(qs)) + 1
    r_count = int(np.ptp(rs)) + 1
    hex_of_pixel = (qs - corner.q) * r_count + rs - corner.r
    return _SamplingGrid(corner, (q_count, r_count), hex_of_pixel.ravel())


def _tile_color(tile: Mapping[type, Any]) -> tuple[float, ...]:
    """Returns a tile's RGB colour (0 to 255), which is that of its site, such as a village, or else of its terrain.

    If the tile is tinted by a `Coat` component, that tint is blended in.
    """
    site = tile.get(Site)
    color = rules().site[site.id].color if site else tile[Sprite].color
    rgb = parse_color(color)[:3]
    coat = tile.get(Coat)
    if coat is None:
        return rgb
    coat_rgba = resource(Theme).rgba(coat.color)
    return tuple(base + (stain - base) * coat.strength for base, stain in zip(rgb, coat_rgba, strict=False))
