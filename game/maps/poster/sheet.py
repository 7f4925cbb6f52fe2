"""Where everything lies on a poster. Its pixels count from the top left."""

import math
import re
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from components import HexPos
from components.errors import UserError
from components.grid import Orientation
from components.ui.camera import LAYOUTS
from components.ui.settings import Theme
from game.maps.hex_map import HexMap
from game.maps.poster.lettering import Box, Lettering, fitted, place_names
from systems.view.media import Pictures

SMALLEST_HEX, LARGEST_HEX = 4, 1000
LONGEST_SIDE = 30_000
# On smaller hexes, names that can be read would hide the land.
NAMES_FROM_HEX = 16
_USUAL_SIDE = 5000
_LARGEST_USUAL_HEX = 200
_MOST_IN_KEY = 48
# The rest is in units, which grow with the poster.
_UNITS_ACROSS = 120
_SMALLEST_UNIT = 14
_NARROWEST = 44
_BORDER = 1.5
_HEADING = 9.6
_KEY_ENTRY = (12, 3.4)
_KEY_HEX = 2.5

Rim = tuple[NDArray[np.int64], NDArray[np.int64]]


class Sample(NamedTuple):
    """One hex of the key, with its centre."""

    terrain: str
    site: str | None
    x: int
    y: int


def checked_hex_size(rim: Rim, orientation: Orientation, wanted: int | None) -> int:
    """A hex's width in pixels, for a map with these outermost hexes."""
    layout = LAYOUTS[orientation]
    xs, ys = layout.to_pixels(*rim)
    hexes = max(np.ptp(xs) + layout.width, np.ptp(ys) + layout.height) / layout.width
    if wanted is None:
        smallest = NAMES_FROM_HEX if NAMES_FROM_HEX * hexes <= 2 * _USUAL_SIDE else SMALLEST_HEX
        return max(smallest, min(_LARGEST_USUAL_HEX, round(_USUAL_SIDE / hexes)))
    if not SMALLEST_HEX <= wanted <= LARGEST_HEX:
        raise UserError(f"The hex size must be from {SMALLEST_HEX} to {LARGEST_HEX:,} pixels, not {wanted}.")
    if wanted * hexes > LONGEST_SIDE:
        raise UserError(
            f"That map would be {math.ceil(wanted * hexes):,} pixels across, over the limit of {LONGEST_SIDE:,}. "
            f"Its hex size can be up to {int(LONGEST_SIDE / hexes)}."
        )
    return wanted


class Sheet:
    """`origin` is where the centre of hex 0,0 lies."""

    def __init__(self, land: HexMap, orientation: Orientation, hex_size: int, pictures: Pictures, theme: Theme) -> None:
        self.layout = layout = LAYOUTS[orientation]
        self.scale = hex_size / layout.width
        xs, ys = (values * self.scale for values in layout.to_pixels(*land.rim()))
        unit = self._unit = max(_SMALLEST_UNIT, max(np.ptp(xs), np.ptp(ys), 8 * hex_size) / _UNITS_ACROSS)
        margin, border = (1.2 + _headroom(land, pictures)) * hex_size, round(_BORDER * unit)
        width = round(max(np.ptp(xs) + 2 * margin + 6 * unit, _NARROWEST * unit))
        top, bottom = round(_HEADING * unit), round((_HEADING + 1) * unit + np.ptp(ys) + 2 * margin)
        self.origin = round((width - xs.min() - xs.max()) / 2), round(top + margin + ys.max())

        self.key_scale = _KEY_HEX * unit / layout.width
        self.samples: list[Sample] = []
        self.letterings = self._heading(land.title, width, theme)
        height = self._add_key(land, width, bottom, theme) + 2 * border + round(unit)
        self.size = width, height
        self.frames = [
            (Box(inset, inset, width - 1 - inset, height - 1 - inset), max(1, round(thickness * unit)))
            for inset, thickness in ((border, 0.16), (border + round(unit / 2), 0.05))
        ]

        sites = {self.center(pos): site for pos, site in sorted(land.sites.items())}
        kinds = Counter(site.id for site in sites.values())
        # Where room is short, the rarer kinds of site get it.
        named = {at: site.name for at, site in sorted(sites.items(), key=lambda pair: kinds[pair[1].id]) if site.name}
        room = Box(2 * border, top, width - 2 * border, bottom)
        names = place_names(named, list(sites), hex_size, room, theme) if hex_size >= NAMES_FROM_HEX else []
        self.letterings += names
        self.names_left_out = len(named) - len(names)

    def center(self, pos: HexPos) -> tuple[int, int]:
        x, y = self.layout.center(pos)
        return self.origin[0] + round(x * self.scale), self.origin[1] - round(y * self.scale)

    def _heading(self, title: str, width: int, theme: Theme) -> list[Lettering]:
        title = re.sub(r"\.(tmx|tmj|json|csv)$", "", title, flags=re.IGNORECASE)
        lines = zip(title.splitlines(), (("headline", 3, 5.2), ("story", 1.4, 7.9)), strict=False)
        room = width - 6 * self._unit
        return [
            fitted(text, theme.style(style), size * self._unit, room).centered(width // 2, round(y * self._unit))
            for text, (style, size, y) in lines
        ]

    def _add_key(self, land: HexMap, width: int, top: int, theme: Theme) -> int:
        """Returns where it ends."""
        unit, (across, down) = self._unit, (size * self._unit for size in _KEY_ENTRY)
        entries = _key_entries(land)
        rows = math.ceil(len(entries) / int((width - 6 * unit) / across))
        columns = math.ceil(len(entries) / rows)
        for index, (name, (terrain, site)) in enumerate(entries.items()):
            row, column = divmod(index, columns)
            x, y = round(width / 2 + (column - columns / 2) * across + 2.5 * unit), round(top + (row + 0.5) * down)
            self.samples.append(Sample(terrain, site, x, y))
            label = fitted(name, theme.style("story"), 1.15 * unit, across - 3.6 * unit)
            self.letterings.append(label.centered(round(x + 1.9 * unit + label.size[0] / 2), y))
        return round(top + rows * down)


def _headroom(land: HexMap, pictures: Pictures) -> float:
    """How many hexes the map's ground pictures stand out, on any side."""
    shares = [0.0]
    for rule in (land.rules.terrain[land.ids[index]] for index in np.unique(land.terrain) if index != land.none):
        for width, height in map(pictures.size, filter(pictures.files.__contains__, rule.ground_pictures)):
            left, top, right, bottom = rule.hex_box((width, height))
            shares += [max(left, width - right) / (right - left), max(top, height - bottom) / (bottom - top)]
    return max(shares)


def _key_entries(land: HexMap) -> dict[str, tuple[str, str | None]]:
    """By name, the commonest first: each terrain, and each site on a terrain that it stands on."""
    counts = np.bincount(land.terrain.ravel(), minlength=land.none)[: land.none]
    entries: dict[str, tuple[str, str | None]] = {}
    for key, _ in (+Counter(dict(zip(land.ids, counts.tolist(), strict=True)))).most_common(_MOST_IN_KEY):
        entries.setdefault(land.rules.terrain.name_of(key), (key, None))
    stands = Counter((land.ids[land.terrain[pos - land.corner]], site.id) for pos, site in land.sites.items())
    for (terrain, site), _ in stands.most_common():
        entries.setdefault(land.rules.site.name_of(site), (terrain, site))
    return entries
