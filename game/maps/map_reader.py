"""Builds a LayTiles command from the contents of a CSV or Tiled map, and collects the problems in that file."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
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
from game.maps.map_array import MAX_COORDINATE, MAX_MAP_WIDTH
from game.maps.notation import (
    RETIRED_PATTERN,
    ParsedRoad,
    find_dead_ends,
    join_rivers,
    join_roads,
    match_entry,
    normalize_name,
    parse_mark,
    parse_river,
    parse_road,
)
from game.spec import current_spec
from game.storage import FileError
from systems.terrain.land import hex_lengths

# A map file may hold as many tiles as the largest map that can be exported. A running game accepts fewer, because it
# makes an entity for each tile.
MAX_MAP_TILES = MAX_MAP_WIDTH**2
MAX_TILES_IN_PLAY = 500_000
MAX_MAP_BYTES = 100_000_000
_MAX_LOSSES_LISTED = 100
# Reading stops early once a file has this many names that the rules lack, since no missing mod could explain them.
_MAX_UNKNOWN_NAMES = 1000
# A mark that has no number, such as a bare "flag", is numbered from here, so that it sorts after "flag 2".
_FIRST_AUTOMATIC_MARK_NUMBER = 10**7
# In a CSV file's road or state column, people and spreadsheets write these values to mean yes and no.
_YES = ("road", "x", "*", "1", "y", "yes", "true", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}")
_NO = ("", "-", "0", "n", "no", "none", "false")


class MapReader:
    """Collects the contents of one map file, checks them against the rules, and turns them into a LayTiles command.

    The CSV or Tiled parser fills `tiles` and calls the `add_` methods. The argument `where` of those methods names the
    place in the file, such as "line 7", for error messages. A problem that stops the import raises FileError, and any
    other problem is listed in `notes`.
    """

    def __init__(self, path: Path, rules: Rules) -> None:
        self.path = path
        self.rules = rules
        self.tiles: dict[HexPos, str] = {}
        self.orientation: Orientation | None = None
        self.seed: str | None = None
        # These are the files that were read: the map, and its tilesets, templates and pictures. Exporting the map again
        # must not overwrite any of them.
        self.inputs = [path]
        self._sites: dict[HexPos, Site] = {}
        self._rivers: dict[HexPos, River] = {}
        self._roads: dict[HexPos, Road] = {}
        self._roads_without_sides: set[HexPos] = set()
        self._states: dict[HexPos, tuple[str, ...]] = {}
        self._start: HexPos | None = None
        self._marks: dict[tuple[str, int], HexPos] = {}
        self._remarks: list[str] = []
        self._losses_by_heading: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._errors_by_unknown_name: dict[tuple[str, str], str] = {}
        # A large map repeats a few texts such as "trade to 0 3" many times, so the parsed results are cached.
        self._parsed_roads: dict[str, ParsedRoad | None] = {}
        self._parsed_states: dict[str, list[str]] = {}

    @property
    def notes(self) -> list[str]:
        """Warnings for the user about what was guessed or left out. Calling `to_command` may add more."""
        losses = [
            f"{heading}: {_list_with_counts(things, _MAX_LOSSES_LISTED)}."
            for heading, things in self._losses_by_heading.items()
        ]
        return [f"{self.path}: {note}" for note in (*self._remarks, *losses)]

    def error(self, cause: str) -> FileError:
        """Returns an error about this file, for the caller to raise."""
        return FileError(self.path, cause)

    def add_note(self, text: str) -> None:
        """Adds a warning for the user to `notes`, where it is prefixed with the map file's path."""
        self._remarks.append(text)

    def note_loss(self, heading: str, thing: str, count: int = 1) -> None:
        """Records that the import drops `thing`, `count` times. Things with the same `heading` share one warning."""
        if count:
            self._losses_by_heading[heading][thing] += count

    def find_entry(self, table: str, name: str, where: str) -> str | None:
        """Returns the id that `name` refers to in a rules table such as "terrain", or None if there is no such entry.

        Unknown names are collected, so that `check_for_unknown_names` can report them all at once.
        """
        entries = self.rules.named(table)
        entry_id = match_entry(entries, name)
        if entry_id:
            return entry_id
        if not name:
            raise self.error(f"{where}: the {table} is empty. Fill it in, or delete the row.")
        retired = RETIRED_PATTERN.fullmatch(name)
        if retired:
            return match_entry(entries, retired["id"]) or self._find_stand_in(table, retired, where)
        message = f"{where}: there is no {table} {quoted(name)}. {suggestion(name, entries)}"
        self._errors_by_unknown_name.setdefault((table, name), message)
        if len(self._errors_by_unknown_name) > _MAX_UNKNOWN_NAMES:
            self.check_for_unknown_names()
        return None

    def _find_stand_in(self, table: str, retired: re.Match[str], where: str) -> str | None:
        """Handles a name that the map file marks as retired, and that the rules lack, and warns the user of it.

        For "tar (retired: swamp)" it returns the replacement terrain, "swamp". A site, a road or a tile state has no
        replacement, and gives None.
        """
        stand_in = None
        if table == "terrain":
            stand_in = self.find_entry(table, retired["stand_in"] or retired["id"], where)
        fate = f"is now {stand_in}" if stand_in else "is left out"
        self.note_loss("these had left the rules when the map was written", f"{table} {quoted(retired['id'])} {fate}")
        return stand_in

    def check_for_unknown_names(self) -> None:
        """Raises FileError if `find_entry` has met any names that the rules lack."""
        errors = self._errors_by_unknown_name
        if not errors:
            return
        first_error = next(iter(errors.values()))
        if len(errors) == 1:
            raise self.error(f"{first_error} Is a --mod missing?")
        names = _list_with_counts(Counter(f"{table} {quoted(name)}" for table, name in errors), _MAX_UNKNOWN_NAMES)
        raise self.error(f"the rules lack {names}. Is a --mod missing? The first is at {first_error}")

    def add_site(self, pos: HexPos, site_id: str, name: str, where: str) -> None:
        """Adds a site, whose `name` may be empty. Raises FileError if the hex already has another site."""
        site = Site(site_id, sanitize_name(name))
        existing = self._sites.setdefault(pos, site)
        if existing != site:
            raise self.error(f"{where}: the hex {pos.q}, {pos.r} has the site {existing.id} already.")
        if site.name != name.strip():
            self.note_loss("these names are cut to one short line", quoted(name))

    def try_add_mark(self, pos: HexPos, text: str, where: str) -> bool:
        """Marks the hex as the text says, such as "start" or "flag 2". Returns False if the text is no known mark."""
        mark = parse_mark(self.rules, normalize_name(text))
        if mark is None:
            return False
        if mark.kind == "start":
            if self._start not in (None, pos):
                raise self.error(f"{where}: this is a second start.")
            self._start = pos
        elif mark.number is None:
            self._marks[mark.kind, _FIRST_AUTOMATIC_MARK_NUMBER + len(self._marks)] = pos
        elif self._marks.setdefault((mark.kind, mark.number), pos) != pos:
            raise self.error(f"{where}: this is a second {mark.kind} {mark.number}.")
        return True

    def add_river(self, pos: HexPos, text: str, where: str) -> None:
        """Adds the part of a river that text such as "to 3" or "pond" describes."""
        river = parse_river(normalize_name(text))
        if not river:
            raise self.error(
                f'{where}: a river is "to 0" up to "to 5", "pond" or "mouth", not {quoted(text)}. '
                'A flow may follow, as in "to 3 flow 2".'
            )
        self._rivers[pos] = river

    def add_road(self, pos: HexPos, text: str, where: str, turned_sides: Sequence[int] = range(6)) -> None:
        """Adds a road, and merges it with any road that the hex already has.

        Tiled may draw a road's tile flipped or rotated. `turned_sides[side]` is then the hex side at which each side in
        `text` ends up.
        """
        if text not in self._parsed_roads:
            self._parsed_roads[text] = self._parse_road(text, where)
        road = self._parsed_roads[text]
        if road is None:
            return
        sides = {turned_sides[side] for side in road.sides or ()}
        existing = self._roads.get(pos)
        if existing:
            sides.update(existing.sides)
            if existing.id != road.name:
                self.note_loss("these roads lie under one of another kind, and become that kind", f"{pos.q},{pos.r}")
        self._roads[pos] = Road(road.name, tuple(sorted(sides)))
        if road.sides is None:
            self._roads_without_sides.add(pos)

    def _parse_road(self, text: str, where: str) -> ParsedRoad | None:
        """Parses a road's text, and replaces its name with the id from the rules.

        Text such as "yes" means the first kind of road in the rules. Returns None for "no", or for an unknown kind.
        """
        name, sides = parse_road(self.rules, " ".join(text.split()))
        if sides and max(sides) > 5:
            raise self.error(f'{where}: the sides of a road are 0 to 5, as in "to 0 3", not {quoted(text)}.')
        road_id = match_entry(self.rules.road, name)
        if road_id:
            return ParsedRoad(road_id, sides)
        if sides is None and normalize_name(name) in _NO:
            return None
        default_id = next(iter(self.rules.road), None)
        if default_id and normalize_name(name) in ("", *_YES):
            if len(self.rules.road) > 1:
                self.note_loss(f"these name no kind of road, and are taken for {quoted(default_id)}", quoted(text))
            return ParsedRoad(default_id, sides)
        road_id = self.find_entry("road", name or text, where)
        return ParsedRoad(road_id, sides) if road_id else None

    def add_states(self, pos: HexPos, text: str, where: str) -> None:
        """Adds the tile states that the text lists, such as "burning + wet", to those that the hex already has."""
        if text not in self._parsed_states:
            names = [name for part in text.split(" + ") for name in self._split_state_names(part)]
            found = (self.find_entry("state", name, where) for name in names)
            self._parsed_states[text] = [state_id for state_id in found if state_id]
        state_ids = self._parsed_states[text]
        if state_ids:
            self._states[pos] = tuple(sorted({*state_ids, *self._states.get(pos, ())}))

    def _split_state_names(self, text: str) -> list[str]:
        """Splits text such as "burning, wet" into names of tile states, and drops values such as "no" or "-".

        The text is not split if the whole of it is the name of one state.
        """
        is_one_name = match_entry(self.rules.state, text) or RETIRED_PATTERN.fullmatch(text)
        names = [text] if is_one_name else [name.strip() for name in re.split("[+,;]", text)]
        return [name for name in names if match_entry(self.rules.state, name) or normalize_name(name) not in _NO]

    def to_command(self, max_tiles: int = MAX_TILES_IN_PLAY) -> LayTiles:
        """Returns the LayTiles command that puts this map into a game.

        A map with more than `max_tiles` tiles is cropped to a hexagon around its start, or else around its centre.
        """
        if not self.tiles:
            raise self.error("has no tiles.")
        hexes = sorted(self.tiles)
        coordinates = np.fromiter(chain.from_iterable(hexes), np.int64).reshape(-1, 2)
        if abs(coordinates).max() > MAX_COORDINATE:
            raise self.error(f"has a hex more than {MAX_COORDINATE:,} from 0,0.")
        mean = coordinates.sum(axis=0) // len(hexes)
        center = hexes[hex_lengths(*(coordinates - mean).T).argmin()]
        tiles = self.tiles
        if len(hexes) > max_tiles:
            if self._start in tiles:
                center = self._start
            hexes = self._crop(hexes, hex_lengths(*(coordinates - center).T), center, max_tiles)
            tiles = {pos: tiles[pos] for pos in hexes}

        self._note_features_without_tile()
        marks_in_order = dict.fromkeys((kind, pos) for (kind, _), pos in sorted(self._marks.items()))
        return LayTiles(
            tiles=tuple(zip(hexes, map(tiles.__getitem__, hexes), strict=True)),
            sites=tuple((pos, self._sites[pos]) for pos in sorted(self._sites) if pos in tiles),
            rivers=tuple((pos, river) for pos, river in join_rivers(self._rivers) if pos in tiles),
            landmarks=Landmarks(self._start, tuple(marks_in_order), center).only(tiles.__contains__),
            orientation=self.orientation,
            states=tuple((pos, self._with_timers(ids)) for pos, ids in sorted(self._states.items()) if pos in tiles),
            roads=tuple((pos, road) for pos, road in sorted(self._join_roads().items()) if pos in tiles),
        )

    def _crop(self, hexes: list[HexPos], distances: NDArray[np.int64], center: HexPos, max_tiles: int) -> list[HexPos]:
        """Returns the hexes within the largest radius of `center` that holds no more than `max_tiles`."""
        radius = int(np.partition(distances, max_tiles)[max_tiles]) - 1
        self.add_note(
            f"has {len(hexes):,} tiles, and a game takes {max_tiles:,}. Only those within {radius} of "
            f"{center.q},{center.r} are opened, with what is on them. To cut out another part, run "
            f"{current_spec().command} map with --map, --center and --radius."
        )
        return list(compress(hexes, (distances <= radius).tolist()))

    def _note_features_without_tile(self) -> None:
        """Warns the user of each hex that has a mark, site, river, road or tile state, but no tile under it."""
        start = [self._start] if self._start else []
        occupied = (*start, *self._marks.values(), *self._sites, *self._rivers, *self._roads, *self._states)
        for pos in dict.fromkeys(pos for pos in occupied if pos not in self.tiles):
            self.note_loss("these hexes have no tile, so what is on them is left out", f"{pos.q},{pos.r}")

    def _with_timers(self, state_ids: tuple[str, ...]) -> States:
        """Returns a States component in which each temporary state has its full duration. Map files hold no timers."""
        durations = ((state_id, self.rules.state[state_id].lasts) for state_id in state_ids)
        return States(state_ids, tuple((state_id, turns) for state_id, turns in durations if turns))

    def _join_roads(self) -> dict[HexPos, Road]:
        """Returns the roads that lie on tiles, with missing sides filled in, and warns the user of any dead ends."""
        roads_on_tiles = {pos: road for pos, road in self._roads.items() if pos in self.tiles}
        roads = join_roads(roads_on_tiles, self._roads_without_sides)
        heading = "these roads stop at the edge of their hex, since none comes to meet them"
        for pos, neighbor in find_dead_ends(roads):
            # A road that leads off the map is not a mistake, so it is not reported.
            if neighbor in self.tiles:
                self.note_loss(heading, f"{pos.q},{pos.r} to {neighbor.q},{neighbor.r}")
        return roads


def _list_with_counts(things: Counter[str], limit: int) -> str:
    """Lists the `limit` most frequent things with their counts, as in "a (3 times), b, and 20 more"."""
    shown = [thing if count == 1 else f"{thing} ({count:,} times)" for thing, count in things.most_common(limit)]
    if len(things) > limit:
        shown.append(f"and {len(things) - limit:,} more")
    return ", ".join(shown)
