"""Parses and formats the text for terrains, sites, tile states, marks, rivers and roads in CSV and Tiled maps.

A map that is typed by hand may leave out the hex sides that a road leads to, and the flow (the size) of a river. This
module works out those missing values from the neighbouring hexes.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

from components import HexPos, River, Road
from components.grid import DIRECTIONS
from components.grid.hexpos import opposite_side
from components.rules import Rules, TerrainRule
from components.rules.rulebook import Catalog
from components.ui.settings import parse_color

# An entry of the rules, such as a site or a terrain, is "retired" if it was removed from the rules while the map still
# used it. An exported map has such an entry as "mine (retired)", or as "tar (retired: swamp)" to name a terrain that
# can replace it.
RETIRED_PATTERN = re.compile(r"(?P<id>.+) \(retired(: (?P<stand_in>.+))?\)", re.IGNORECASE)
_MARK_PATTERN = re.compile(r"(?P<kind>\D+?)\s*(?P<number>\d{0,7})")
_RIVER_PATTERN = re.compile(r"(?:to (?P<side>[0-5])|(?P<pond>pond)|mouth)(?:,? flow (?P<flow>[1-9][0-9]{0,8}))?")
_ROAD_SIDES_PATTERN = re.compile(r"(?:^|[ :])(?:(?:to ?)?(?P<sides>[0-9][0-9 ,;+/]*)|alone)$", re.IGNORECASE)
_FLOW_NOT_GIVEN = 0


def normalize_name(text: str) -> str:
    """Returns the text in a form that ignores case, spacing and the different ways to encode an accent."""
    words = normalize("NFC", text).replace("\N{ZERO WIDTH SPACE}", "").split()
    return " ".join(words).casefold()


def match_entry(entries: Catalog[Any], name: str) -> str | None:
    """Returns the id of the rules entry whose id or display name is `name`, ignoring case and spacing.

    Returns None if no entry matches, or if several do.
    """
    if name in entries:
        return name
    wanted = normalize_name(name)
    matches = [key for key in entries if wanted in (normalize_name(key), normalize_name(entries.name_of(key)))]
    return matches[0] if len(matches) == 1 else None


def format_id(entries: Catalog[Any], entry_id: str) -> str:
    """Returns a site's, road's or tile state's id for a map file, adding "(retired)" if the rules now lack it."""
    return entry_id if entry_id in entries else f"{entry_id} (retired)"


def format_states(rules: Rules, state_ids: Iterable[str]) -> str:
    """Returns the tile states of one hex as text for a map file, such as "burning + wet"."""
    return " + ".join(format_id(rules.state, state_id) for state_id in state_ids)


def format_terrain(rules: Rules, terrain: str) -> str:
    """Returns a terrain's id as text for a map file.

    A terrain that was removed from the rules is followed by a similar terrain that an import can use in its place, as
    in "tar (retired: swamp)".
    """
    if terrain in rules.terrain:
        return terrain
    rule = rules.terrain[terrain]
    candidates = generated_terrains(rules)
    as_passable = [other for other in candidates if rules.terrain[other].passable == rule.passable]
    stand_in = nearest_in_color(rules, as_passable or candidates, parse_color(rule.color)[:3])
    return f"{terrain} (retired: {stand_in})"


def generated_terrains(rules: Rules) -> list[str]:
    """Returns the ids of the terrains that world generation spreads over the land.

    This leaves out enclaves such as an oasis, and terrains that only a `[change]` rule or a planted seed can make.
    """

    def is_generated(rule: TerrainRule) -> bool:
        """Returns whether the terrain has a `weight`, lacks an `inside` key, and asks for a possible climate."""
        for field, (low, high) in rule.where.items():
            field_low, field_high = rules.field[field].range
            if low > field_high or high < field_low:
                return False
        return rule.weight > 0 and rule.inside is None

    return [terrain for terrain, rule in rules.terrain.items() if terrain == rules.fallback or is_generated(rule)]


def nearest_in_color(rules: Rules, terrains: Iterable[str], rgb: Sequence[float]) -> str:
    """Returns the one of `terrains` whose colour is closest to `rgb`."""
    return min(terrains, key=lambda terrain: math.dist(rgb, parse_color(rules.terrain[terrain].color)[:3]))


class ParsedMark(NamedTuple):
    """A mark read from a map file. A mark is a hex with a role in the game, such as "start" or "flag 2"."""

    kind: str
    number: int | None


def parse_mark(rules: Rules, text: str) -> ParsedMark | None:
    """Parses a map's mark: "start", or a kind with an optional number, such as "flag 2". Other text gives None."""
    match = _MARK_PATTERN.fullmatch(text)
    if not match or match["kind"] not in ("start", *rules.schema.marks):
        return None
    return ParsedMark(match["kind"], int(match["number"]) if match["number"] else None)


def looks_like_mark(rules: Rules, object_class: str, object_name: str) -> bool:
    """Returns whether a Tiled object has the class and name of an exported mark, such as "flag" and "flag 2".

    The class alone does not decide this, because a kind of site may have the same id as a kind of mark.
    """
    mark = parse_mark(rules, object_name)
    return mark is not None and mark.kind == object_class


def parse_river(text: str) -> River | None:
    """Parses one hex of a river: "to 3" (the side by which the water leaves), "pond" or "mouth".

    Returns None for any other text. The River has no inflows, and its flow is 0 if the text gives none. `join_rivers`
    fills in both later.

    >>> parse_river("to 3 flow 4")
    River(inflows=(), outflow=3, pond=False, flow=4)
    """
    match = _RIVER_PATTERN.fullmatch(text)
    if not match:
        return None
    outflow = int(match["side"]) if match["side"] else None
    return River((), outflow, bool(match["pond"]), int(match["flow"] or _FLOW_NOT_GIVEN))


def join_rivers(rivers: Mapping[HexPos, River]) -> list[tuple[HexPos, River]]:
    """Returns (hex, River) pairs sorted by hex, after filling in the inflows and any flows that the file left out."""
    inflows = defaultdict(list)
    for pos, river in rivers.items():
        if river.outflow is not None:
            inflows[pos.neighbors()[river.outflow]].append(opposite_side(river.outflow))
    given_flows = {pos: river.flow for pos, river in rivers.items() if river.flow != _FLOW_NOT_GIVEN}
    flows = _accumulate_flows(_downstream_hexes(rivers), given_flows)
    return [
        (pos, River(tuple(sorted(inflows[pos])), river.outflow, river.pond, flows.get(pos, 1)))
        for pos, river in sorted(rivers.items())
    ]


def format_rivers(rivers: Mapping[HexPos, River]) -> list[tuple[HexPos, str]]:
    """Returns each river hex with its text for a map file, such as "to 3" or "to 3 flow 4".

    The flow is written only where `join_rivers` could not work it out from the hexes upstream.
    """
    downstream = _downstream_hexes(rivers)
    incoming = Counter[HexPos]()
    for pos, next_hex in downstream.items():
        if next_hex:
            incoming[next_hex] += rivers[pos].flow
    explicit_flows = {pos: river.flow for pos, river in rivers.items() if river.flow != (incoming[pos] or 1)}
    # An import works out flows by starting at the springs. A river that runs in a circle has no spring, so its flows
    # must be written to the file too.
    implied_flows = _accumulate_flows(downstream, explicit_flows)
    explicit_flows |= {pos: river.flow for pos, river in rivers.items() if river.flow != implied_flows.get(pos, 1)}
    return [(pos, _format_river(river, with_flow=pos in explicit_flows)) for pos, river in rivers.items()]


def _format_river(river: River, with_flow: bool) -> str:
    """Returns one hex of a river as text for a map file: "to 3" (its outflow side), "pond" or "mouth"."""
    if river.outflow is not None:
        course = f"to {river.outflow}"
    elif river.pond:
        course = "pond"
    else:
        course = "mouth"
    return f"{course} flow {river.flow}" if with_flow else course


def _downstream_hexes(rivers: Mapping[HexPos, River]) -> dict[HexPos, HexPos | None]:
    """Maps each hex of a river to the river's next hex, or to None where the river ends."""
    downstream = {}
    for pos, river in rivers.items():
        next_hex = None if river.outflow is None else pos.neighbors()[river.outflow]
        downstream[pos] = next_hex if next_hex in rivers else None
    return downstream


def _accumulate_flows(downstream: Mapping[HexPos, HexPos | None], given: Mapping[HexPos, int]) -> dict[HexPos, int]:
    """Returns the flow of each river hex: its value in `given`, or else the sum of its inflows, or 1 at a spring.

    The hexes of a circular river that has no given flow are left out.
    """
    uncounted_inflows = Counter(downstream.values())
    incoming = Counter[HexPos]()
    ready = [pos for pos in downstream if pos in given or pos not in uncounted_inflows]
    flows = {}
    while ready:
        pos = ready.pop()
        flows[pos] = given.get(pos) or incoming[pos] or 1
        next_hex = downstream[pos]
        if next_hex and next_hex not in given:
            incoming[next_hex] += flows[pos]
            uncounted_inflows[next_hex] -= 1
            if not uncounted_inflows[next_hex]:
                ready.append(next_hex)
    return flows


class ParsedRoad(NamedTuple):
    """The kind of a road, and the sides of its hex that it leads to. `sides` is None if the text does not say."""

    name: str
    sides: tuple[int, ...] | None


def parse_road(rules: Rules, text: str) -> ParsedRoad:
    """Parses a road in a map file: its kind and the hex sides that it leads to, as in "trade to 0 3".

    "trade alone" leads to no side, and a bare "trade" leaves the sides unspecified. The kind is not checked against the
    rules.
    """
    match = _ROAD_SIDES_PATTERN.search(text)
    # A cell with only a number does not name a hex side, because spreadsheets write 1 and 0 for yes and no.
    if not match or match_entry(rules.road, text) or text.isdigit():
        return ParsedRoad(text, None)
    name = text[: match.start()].rstrip(" :,")
    sides = {int(digit) for digit in re.findall(r"\d", match["sides"] or "")}
    return ParsedRoad(name, tuple(sorted(sides)))


def format_road(rules: Rules, road: Road) -> str:
    """Returns a road's kind and hex sides as text, such as "trade to 0 3", or "trade alone" if it has no sides."""
    sides = "to " + " ".join(map(str, road.sides)) if road.sides else "alone"
    return f"{format_id(rules.road, road.id)} {sides}"


def join_roads(roads: Mapping[HexPos, Road], without_sides: Iterable[HexPos]) -> dict[HexPos, Road]:
    """Returns all the roads, after linking the road on each hex of `without_sides` to the roads beside it.

    `without_sides` has the hexes for which the map file did not say where the road leads. A link is skipped if it would
    close a triangle of three neighbouring hexes.
    """
    links = []
    sides_at = {}
    for pos in without_sides:
        for side, step in enumerate(DIRECTIONS):
            if pos in roads and pos + step in roads:
                links.append((pos, side))
                sides_at[pos] = set(roads[pos].sides)
                sides_at[pos + step] = set(roads[pos + step].sides)

    def priority(link: tuple[HexPos, int]) -> tuple[bool, int]:
        """Returns a sort key for a link (hex, side). A link that meets the neighbour's road comes first.

        After those come the links that continue a straight line of roads.
        """
        pos, side = link
        step = DIRECTIONS[side]
        is_asked_for = opposite_side(side) in roads[pos + step].sides
        roads_in_line = (pos - step in roads) + (pos + step + step in roads)
        return not is_asked_for, -roads_in_line

    for pos, side in sorted(sorted(links), key=priority):
        own_sides = sides_at[pos]
        neighbor_sides = sides_at[pos + DIRECTIONS[side]]
        side_back = opposite_side(side)
        forms_triangle = any(
            (side + turn) % 6 in own_sides and (side_back - turn) % 6 in neighbor_sides for turn in (1, -1)
        )
        if side_back in neighbor_sides or not forms_triangle:
            own_sides.add(side)
            neighbor_sides.add(side_back)
    joined = {pos: Road(roads[pos].id, tuple(sorted(sides))) for pos, sides in sides_at.items()}
    return {**roads, **joined}


def find_dead_ends(roads: Mapping[HexPos, Road]) -> list[tuple[HexPos, HexPos]]:
    """Returns (hex, neighbour) wherever the hex's road leads to the neighbour, and no road there leads back."""
    dead_ends = []
    for pos, road in roads.items():
        for side in road.sides:
            neighbor = pos + DIRECTIONS[side]
            if neighbor not in roads or opposite_side(side) not in roads[neighbor].sides:
                dead_ends.append((pos, neighbor))
    return dead_ends
