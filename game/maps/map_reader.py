"""A map as it is read from a file, whatever the format."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from components import HexPos, River, Road, Site, States
from components.errors import quoted, suggestion
from components.features import Landmarks, sanitize_name
from components.grid import Orientation
from components.messages import LayTiles
from components.rules import Rules
from game.maps.map_array import FURTHEST_HEX, WIDEST
from game.maps.notation import (
    RETIRED,
    entry_named,
    find_dead_ends,
    folded,
    joined_rivers,
    joined_roads,
    read_river,
    split_road,
)
from game.spec import current_spec
from game.storage.files import FileError

# A file may hold as many tiles as the largest export. A game takes fewer, since there each is an entity.
MAX_MAP_TILES = WIDEST**2
MAX_TILES_IN_PLAY = 500_000
MOST_MAP_BYTES = 100_000_000
_MOST_LISTED = 100
# No rules have so many entries, so such a file is not read on.
_MOST_MISSING = 1000
_MARK = re.compile(r"(\D+?)\s*(\d{0,7})")
_UNNUMBERED = 10**7
# What people and spreadsheets put in a cell for yes and for no.
_YES = ("road", "x", "*", "1", "y", "yes", "true", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}")
_NO = ("", "-", "0", "n", "no", "none", "false")


@dataclass
class MapReader:
    """`loose_roads` are the hexes whose road has yet to be joined to its neighbours. `notes` are for the user."""

    path: Path
    rules: Rules
    tiles: dict[HexPos, str] = field(default_factory=dict)
    sites: dict[HexPos, Site] = field(default_factory=dict)
    rivers: dict[HexPos, River] = field(default_factory=dict)
    roads: dict[HexPos, Road] = field(default_factory=dict)
    loose_roads: set[HexPos] = field(default_factory=set)
    states: dict[HexPos, tuple[str, ...]] = field(default_factory=dict)
    start: HexPos | None = None
    marks: dict[tuple[str, int], HexPos] = field(default_factory=dict)
    orientation: Orientation | None = None
    seed: str | None = None
    inputs: list[Path] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    _lost: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    _missing: dict[tuple[str, str], str] = field(default_factory=dict)
    # A large map repeats a few texts many times, so each is read once.
    _roads_read: dict[str, tuple[str | None, tuple[int, ...] | None]] = field(default_factory=dict)
    _states_read: dict[str, list[str]] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        lists = [f"{heading}: {_listed(things)}." for heading, things in self._lost.items()]
        return [f"{self.path}: {text}" for text in (*self.remarks, *lists)]

    def fault(self, cause: str) -> FileError:
        return FileError(self.path, cause)

    def lose(self, heading: str, thing: str, count: int = 1) -> None:
        """Lists something that the file has, and the game will not."""
        if count:
            self._lost[heading][thing] += count

    def find(self, table: str, name: str, place: str) -> str | None:
        """The id of the entry of this table that `name` means. `check_names` reports all that mean none."""
        entries = self.rules.named(table)
        if key := entry_named(entries, name):
            return key
        if not name:
            raise self.fault(f"{place}: the {table} is empty. Fill it in, or delete the row.")
        if not (retired := RETIRED.fullmatch(name)):
            self._missing.setdefault(
                (table, name), f"{place}: there is no {table} {quoted(name)}. {suggestion(name, entries)}"
            )
            if len(self._missing) > _MOST_MISSING:
                self.check_names()
        elif not (key := entry_named(entries, retired["id"])):
            if table == "terrain":
                key = self.find(table, retired["stand_in"] or retired["id"], place)
            fate = f"is now {key}" if key else "is left out"
            self.lose("these had left the rules when the map was written", f"{table} {quoted(retired['id'])} {fate}")
        return key

    def check_names(self) -> None:
        if len(self._missing) > 1:
            names = _listed(Counter(f"{table} {quoted(name)}" for table, name in self._missing), _MOST_MISSING)
            first = next(iter(self._missing.values()))
            raise self.fault(f"the rules lack {names}. Is a --mod missing? The first is at {first}")
        for cause in self._missing.values():
            raise self.fault(f"{cause} Is a --mod missing?")

    def site(self, pos: HexPos, key: str, name: str, place: str) -> None:
        site = Site(key, sanitize_name(name))
        if self.sites.setdefault(pos, site) != site:
            raise self.fault(f"{place}: the hex {pos.q}, {pos.r} has the site {self.sites[pos].id} already.")
        if site.name != name.strip():
            self.lose("these names are cut to one short line", quoted(name))

    def mark(self, pos: HexPos, text: str, place: str) -> bool:
        """Takes "start", and a kind of mark with or without its number. False for any other text."""
        kind, number = mark_in(self.rules, folded(text))
        if kind == "start":
            if self.start not in (None, pos):
                raise self.fault(f"{place}: this is a second start.")
            self.start = pos
        elif kind:
            if number is not None and self.marks.get((kind, number), pos) != pos:
                raise self.fault(f"{place}: this is a second {kind} {number}.")
            self.marks[kind, _UNNUMBERED + len(self.marks) if number is None else number] = pos
        return bool(kind)

    def river(self, pos: HexPos, text: str, place: str) -> None:
        if not (river := read_river(folded(text))):
            raise self.fault(
                f'{place}: a river is "to 0" up to "to 5", "pond" or "mouth", not {quoted(text)}. '
                'A flow may follow, as in "to 3 flow 2".'
            )
        self.rivers[pos] = river

    def road(self, pos: HexPos, text: str, place: str, turned: Sequence[int] = range(6)) -> None:
        """`turned` says which side each one in the text has become. A second road on a hex is joined to the first."""
        if text not in self._roads_read:
            self._roads_read[text] = self._read_road(text, place)
        key, sides = self._roads_read[text]
        if key is None:
            return
        if (under := self.roads.get(pos)) and under.id != key:
            self.lose("these roads lie under one of another kind, and become that kind", f"{pos.q},{pos.r}")
        own = {turned[side] for side in sides or ()}
        self.roads[pos] = Road(key, tuple(sorted(own.union(under.sides) if under else own)))
        if sides is None:
            self.loose_roads.add(pos)

    def state(self, pos: HexPos, text: str, place: str) -> None:
        if text not in self._states_read:
            names = [name for part in text.split(" + ") for name in self._state_names(part)]
            self._states_read[text] = [key for name in names if (key := self.find("state", name, place))]
        if keys := self._states_read[text]:
            self.states[pos] = tuple(sorted({*keys, *self.states.get(pos, ())}))

    def command(self, most_tiles: int = MAX_TILES_IN_PLAY) -> LayTiles:
        """Of a map with more than `most_tiles`, this takes the part around its start or its middle."""
        if not self.tiles:
            raise self.fault("has no tiles.")
        hexes = sorted(self.tiles)
        axial = np.fromiter(chain.from_iterable(hexes), np.int64).reshape(-1, 2)
        if abs(axial).max() > FURTHEST_HEX:
            raise self.fault(f"has a hex more than {FURTHEST_HEX:,} from 0,0.")
        middle = hexes[_distances(axial, axial.sum(axis=0) // len(hexes)).argmin()]
        tiles = self.tiles
        if len(hexes) > most_tiles:
            middle = self.start if self.start in tiles else middle
            distances = _distances(axial, np.array(middle))
            radius = int(np.partition(distances, most_tiles)[most_tiles]) - 1
            hexes = list(compress(hexes, (distances <= radius).tolist()))
            tiles = {pos: tiles[pos] for pos in hexes}
            self.remarks.append(
                f"has {len(self.tiles):,} tiles, and a game takes {most_tiles:,}. Only those within {radius} of "
                f"{middle.q},{middle.r} are opened, with what is on them. To cut out another part, run "
                f"{current_spec().command} map with --map, --center and --radius."
            )
        marks = [*filter(None, [self.start]), *self.marks.values()]
        occupied = (*marks, *self.sites, *self.rivers, *self.roads, *self.states)
        if astray := [f"{pos.q},{pos.r}" for pos in occupied if pos not in self.tiles]:
            self._lost["these hexes have no tile, so what is on them is left out"] = Counter(dict.fromkeys(astray, 1))
        in_order = dict.fromkeys((kind, pos) for (kind, _), pos in sorted(self.marks.items()))
        return LayTiles(
            tuple(zip(hexes, map(tiles.__getitem__, hexes), strict=True)),
            tuple((pos, self.sites[pos]) for pos in sorted(self.sites) if pos in tiles),
            tuple(pair for pair in joined_rivers(self.rivers) if pair[0] in tiles),
            Landmarks(self.start, tuple(in_order), middle).only(tiles.__contains__),
            self.orientation,
            tuple((pos, self._just_laid(ids)) for pos, ids in sorted(self.states.items()) if pos in tiles),
            tuple(pair for pair in sorted(self._joined_roads().items()) if pair[0] in tiles),
        )

    def _read_road(self, text: str, place: str) -> tuple[str | None, tuple[int, ...] | None]:
        name, sides = split_road(self.rules, " ".join(text.split()))
        if max(sides or [0]) > 5:
            raise self.fault(f'{place}: the sides of a road are 0 to 5, as in "to 0 3", not {quoted(text)}.')
        if key := entry_named(self.rules.road, name):
            return key, sides
        if sides is None and folded(name) in _NO:
            return None, None
        if folded(name) in ("", *_YES) and (first := next(iter(self.rules.road), None)):
            if len(self.rules.road) > 1:
                self.lose(f"these name no kind of road, and are taken for {quoted(first)}", quoted(text))
            return first, sides
        return self.find("road", name or text, place), sides

    def _state_names(self, text: str) -> list[str]:
        is_one = entry_named(self.rules.state, text) or RETIRED.fullmatch(text)
        names = [text] if is_one else map(str.strip, re.split("[+,;]", text))
        return [name for name in names if entry_named(self.rules.state, name) or folded(name) not in _NO]

    def _just_laid(self, ids: tuple[str, ...]) -> States:
        """A file holds no timers, so each state has all its time before it."""
        return States(ids, tuple((key, lasts) for key in ids if (lasts := self.rules.state[key].lasts)))

    def _joined_roads(self) -> dict[HexPos, Road]:
        roads = joined_roads({pos: road for pos, road in self.roads.items() if pos in self.tiles}, self.loose_roads)
        # A road may well lead off the map.
        if ends := [f"{a.q},{a.r} to {b.q},{b.r}" for a, b in find_dead_ends(roads) if b in self.tiles]:
            self._lost["these roads stop at the edge of their hex, since none comes to meet them"] = Counter(ends)
        return roads


def mark_in(rules: Rules, text: str) -> tuple[str | None, int | None]:
    """The kind of mark that a text names, and its number."""
    found = _MARK.fullmatch(text)
    if found and found[1] in ("start", *rules.schema.marks):
        return found[1], int(found[2]) if found[2] else None
    return None, None


def is_mark(rules: Rules, kind: str, name: str) -> bool:
    """Whether this class and name are just what an export gives a mark. A site of that class is named otherwise."""
    return mark_in(rules, name)[0] == kind


def mark_text(rules: Rules, kind: str, name: str) -> str:
    """An object as `Drawing.mark` takes it. A mark's number is the one that ends its name."""
    number = re.search(r"(?<![0-9])[0-9]{1,7}$", name.strip())
    return f"{kind} {number[0]}" if number and kind.lower() in rules.schema.marks else kind


def _distances(axial: NDArray[np.int64], center: NDArray[np.int64]) -> NDArray[np.int64]:
    q, r = (axial - center).T
    return np.asarray((abs(q) + abs(r) + abs(q + r)) // 2)


def _listed(things: Counter[str], most: int = _MOST_LISTED) -> str:
    shown = [thing if count == 1 else f"{thing} ({count:,} times)" for thing, count in things.most_common(most)]
    return ", ".join(shown) + (f", and {len(things) - most:,} more" if len(things) > most else "")
