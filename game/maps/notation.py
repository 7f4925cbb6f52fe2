"""The text by which CSV and Tiled files name terrains, sites, states, marks, rivers and roads.

A map that is typed by hand may leave out the sides that a road leads to, and the flow of a river. This module also
works those out from the neighbouring hexes.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

from components import HexPos, River, Road
from components.grid import DIRECTIONS
from components.rules import Rules, TerrainRule
from components.rules.rulebook import Catalog
from components.ui.settings import parse_color

# An entry is "retired" if it was removed from the rules while the map still used it. An export writes such an entry
# as "mine (retired)", or as "tar (retired: swamp)" to name a terrain that can stand in for it.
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
    """Returns the id of the entry that has this id or display name, in any case. Returns None unless just one does."""
    if name in entries:
        return name
    wanted = normalize_name(name)
    matches = [key for key in entries if wanted in (normalize_name(key), normalize_name(entries.name_of(key)))]
    return matches[0] if len(matches) == 1 else None


def format_id(entries: Catalog[Any], entry_id: str) -> str:
    """Returns the id of a site, a road or a state as a map file has it."""
    return entry_id if entry_id in entries else f"{entry_id} (retired)"


def format_states(rules: Rules, state_ids: Iterable[str]) -> str:
    """Returns text such as "burning + wet"."""
    return " + ".join(format_id(rules.state, state_id) for state_id in state_ids)


def format_terrain(rules: Rules, terrain: str) -> str:
    """Returns a terrain's id as a map file has it. A retired terrain also names a similar terrain as its stand-in."""
    if terrain in rules.terrain:
        return terrain
    rule = rules.terrain[terrain]
    candidates = generated_terrains(rules)
    as_passable = [other for other in candidates if rules.terrain[other].passable == rule.passable]
    stand_in = nearest_in_color(rules, as_passable or candidates, parse_color(rule.color)[:3])
    return f"{terrain} (retired: {stand_in})"


def generated_terrains(rules: Rules) -> list[str]:
    """Returns the terrains that generation spreads over the world, unlike those that only a change or a seed makes."""

    def is_generated(rule: TerrainRule) -> bool:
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
    """A mark is a place that a map names for the game: the start, or a numbered place of a kind that a plugin adds."""

    kind: str
    number: int | None


def parse_mark(rules: Rules, text: str) -> ParsedMark | None:
    """Reads "start", or a kind of mark with an optional number. Returns None for any other text."""
    match = _MARK_PATTERN.fullmatch(text)
    if not match or match["kind"] not in ("start", *rules.schema.marks):
        return None
    return ParsedMark(match["kind"], int(match["number"]) if match["number"] else None)


def looks_like_mark(rules: Rules, object_class: str, object_name: str) -> bool:
    """Returns whether an export would give a mark this class and name in Tiled. A site may have the same class."""
    mark = parse_mark(rules, object_name)
    return mark is not None and mark.kind == object_class


def parse_river(text: str) -> River | None:
    """Reads "to" and the side by which the water leaves, or "pond" or "mouth". Returns None for any other text.

    The result has no inflows, and its flow is 0 if the text gives none. `join_rivers` fills those in.

    >>> parse_river("to 3 flow 4")
    River(inflows=(), outflow=3, pond=False, flow=4)
    """
    match = _RIVER_PATTERN.fullmatch(text)
    if not match:
        return None
    outflow = int(match["side"]) if match["side"] else None
    return River((), outflow, bool(match["pond"]), int(match["flow"] or _FLOW_NOT_GIVEN))


def join_rivers(rivers: Mapping[HexPos, River]) -> list[tuple[HexPos, River]]:
    """Completes parsed rivers with their inflows, and with any flows that the file left out. Sorts them by hex."""
    inflows = defaultdict(list)
    for pos, river in rivers.items():
        if river.outflow is not None:
            inflows[pos.neighbors()[river.outflow]].append(_opposite(river.outflow))
    given_flows = {pos: river.flow for pos, river in rivers.items() if river.flow != _FLOW_NOT_GIVEN}
    flows = _accumulate_flows(_downstream_hexes(rivers), given_flows)
    return [
        (pos, River(tuple(sorted(inflows[pos])), river.outflow, river.pond, flows.get(pos, 1)))
        for pos, river in sorted(rivers.items())
    ]


def format_rivers(rivers: Mapping[HexPos, River]) -> list[tuple[HexPos, str]]:
    """Returns each hex of a river with its text. The flow is written only where `join_rivers` would find another."""
    downstream = _downstream_hexes(rivers)
    incoming = Counter[HexPos]()
    for pos, next_hex in downstream.items():
        if next_hex:
            incoming[next_hex] += rivers[pos].flow
    explicit_flows = {pos: river.flow for pos, river in rivers.items() if river.flow != (incoming[pos] or 1)}
    # A river that runs in a circle has no spring to count from, so its flows must be written too.
    implied_flows = _accumulate_flows(downstream, explicit_flows)
    explicit_flows |= {pos: river.flow for pos, river in rivers.items() if river.flow != implied_flows.get(pos, 1)}
    return [(pos, _format_river(river, with_flow=pos in explicit_flows)) for pos, river in rivers.items()]


def _format_river(river: River, with_flow: bool) -> str:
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
    """Returns each hex's flow: the `given` one, or else the sum of the flows that run into the hex, or 1 at a spring.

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
    """Reads text such as "trade to 0 3", "trade alone" or just "trade". The name is not checked against the rules."""
    match = _ROAD_SIDES_PATTERN.search(text)
    # A bare number does not mean a side, because spreadsheets write 1 and 0 for yes and no.
    if not match or match_entry(rules.road, text) or text.isdigit():
        return ParsedRoad(text, None)
    name = text[: match.start()].rstrip(" :,")
    sides = {int(digit) for digit in re.findall(r"\d", match["sides"] or "")}
    return ParsedRoad(name, tuple(sorted(sides)))


def format_road(rules: Rules, road: Road) -> str:
    """Returns text such as "trade to 0 3", or "trade alone" for a road that leads to no neighbour."""
    sides = "to " + " ".join(map(str, road.sides)) if road.sides else "alone"
    return f"{format_id(rules.road, road.id)} {sides}"


def join_roads(roads: Mapping[HexPos, Road], without_sides: Iterable[HexPos]) -> dict[HexPos, Road]:
    """Links the road on each hex of `without_sides` to its neighbouring roads, unless that would form a triangle."""
    links = []
    sides_at = {}
    for pos in without_sides:
        for side, step in enumerate(DIRECTIONS):
            if pos in roads and pos + step in roads:
                links.append((pos, side))
                sides_at[pos] = set(roads[pos].sides)
                sides_at[pos + step] = set(roads[pos + step].sides)

    def priority(link: tuple[HexPos, int]) -> tuple[bool, int]:
        """Sorts first the links that the neighbour's road already asks for, and then those in a straight line."""
        pos, side = link
        step = DIRECTIONS[side]
        is_asked_for = _opposite(side) in roads[pos + step].sides
        roads_in_line = (pos - step in roads) + (pos + step + step in roads)
        return not is_asked_for, -roads_in_line

    for pos, side in sorted(sorted(links), key=priority):
        own_sides = sides_at[pos]
        neighbor_sides = sides_at[pos + DIRECTIONS[side]]
        side_back = _opposite(side)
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
            if neighbor not in roads or _opposite(side) not in roads[neighbor].sides:
                dead_ends.append((pos, neighbor))
    return dead_ends


def _opposite(side: int) -> int:
    return (side + 3) % 6
