"""Names of the rules' entries as map files spell them, and guesses at the terrain where a file names none.
Rivers as map files spell them. A file need not say how wide one is, since that follows from its branches.
Roads as map files spell them, and the joining up of those whose sides a file leaves out."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from components import HexPos, River, Road
from components.grid import DIRECTIONS
from components.rules import Rules, TerrainRule
from components.rules.rulebook import Catalog
from components.ui.settings import parse_color

RETIRED = re.compile(r"(?P<id>.+) \(retired(: (?P<stand_in>.+))?\)", re.IGNORECASE)
# A longer text is a description, whose words say little about the ground.
_MOST_WORDS = 3
_LONGEST_WORD = 30
# These words are in the names of many files, and say nothing about what the picture shows.
_FILLER = {"hex", "hexagon", "tile", "tileset", "terrain", "ground", "sheet", "flat", "pointy", "x"}


def folded(text: str) -> str:
    return " ".join(normalize("NFC", text).replace("\u200b", "").split()).casefold()


def entry_named(entries: Catalog[Any], name: str) -> str | None:
    """By its id or, if only one matches, by its id or shown name in any case."""
    if name in entries:
        return name
    wanted = folded(name)
    matches = [key for key in entries if wanted in (folded(key), folded(entries.name_of(key)))]
    return matches[0] if len(matches) == 1 else None


def written_terrain(rules: Rules, key: str) -> str:
    """The rules that reopen the file may lack a retired terrain, so it names another to stand in for it."""
    if key in rules.terrain:
        return key
    rule = rules.terrain[key]
    alike = [other for other in growing(rules) if rules.terrain[other].passable == rule.passable]
    return f"{key} (retired: {nearest_in_color(rules, alike or growing(rules), parse_color(rule.color)[:3])})"


def written_id(entries: Catalog[Any], key: str) -> str:
    """Of a site, a road or a state."""
    return key if key in entries else f"{key} (retired)"


def written_states(rules: Rules, ids: Iterable[str]) -> str:
    return " + ".join(written_id(rules.state, key) for key in ids)


def growing(rules: Rules) -> list[str]:
    """The terrains that spread over the world by themselves."""

    def spreads(rule: TerrainRule) -> bool:
        spans = ((*span, *rules.field[name].range) for name, span in rule.where.items())
        has_climate = all(low <= highest and high >= lowest for low, high, lowest, highest in spans)
        return rule.weight > 0 and rule.inside is None and has_climate

    return [key for key, rule in rules.terrain.items() if key == rules.fallback or spreads(rule)]


def nearest_in_color(rules: Rules, terrains: Iterable[str], color: Sequence[float]) -> str:
    return min(terrains, key=lambda key: math.dist(color, parse_color(rules.terrain[key].color)[:3]))


def best_described(rules: Rules, labels: Iterable[str]) -> list[str]:
    """The terrains whose ids, names and tags match the most of these labels' words. Those that grow come first."""
    said: set[str] = set()
    for stems in map(_stems, labels):
        if len(stems) <= _MOST_WORDS:
            said |= stems
    return _best_matches(rules, said)


def terrains_in_file_name(rules: Rules, name: str) -> list[str]:
    """The terrains that the name of a picture, a folder or a tileset suggests equally well."""
    terrain_words = {stem for key in rules.terrain for stem in _stems(f"{key} {rules.terrain.name_of(key)}")}
    tag_words = {stem for rule in rules.terrain.values() for tag in rule.tags for stem in _stems(tag)}
    known = terrain_words | tag_words | _FILLER
    said = {part for stem in _stems(name) for part in _split_compound(stem, known)}

    # A terrain's first tag is its broad kind, such as water. The others are everyday words, as in "high_res.png".
    kinds = {key: _stems(rule.tags[0]) for key, rule in rules.terrain.items() if rule.tags}
    if not said <= known:
        said &= terrain_words.union(*kinds.values())
    matches = _best_matches(rules, said)

    # A terrain's name beats a tag, but "grass_water.png" may show either, so the colour must decide.
    matched_kinds = [kinds.get(key) for key in matches]
    return matches + [key for key, kind in kinds.items() if kind and kind <= said and kind not in matched_kinds]


def words_in(text: str) -> list[str]:
    """
    >>> words_in("HEXSnowyHills_02")
    ['hex', 'snowy', 'hills']
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return re.findall(r"[^\W\d_]+", folded(spaced))


def _best_matches(rules: Rules, said: set[str]) -> list[str]:
    grown = growing(rules)
    scores = {}
    for key, rule in rules.terrain.items():
        names = [stems for stems in map(_stems, (key, rules.terrain.name_of(key))) if stems <= said]
        tags = [stems for stems in map(_stems, rule.tags) if stems <= said]
        matched = set().union(*names, *tags)
        if matched:
            scores[key] = (len(matched), any(names), key in grown)
    return [key for key, score in scores.items() if score == max(scores.values())]


@lru_cache(4096)
def _stems(text: str) -> frozenset[str]:
    """A word and its plural have the same stem.

    >>> _stems("Beaches, hills and grasses") == _stems("beach, hill and grass")
    True
    """
    singulars = (re.sub(r"(?<=ch|sh|ss|ex)es$", "", word) for word in words_in(text))
    return frozenset(word.rstrip("s") for word in singulars)


def _split_compound(stem: str, known: set[str]) -> frozenset[str]:
    """A word is split only into two known words, so "grassland" is grass, and "snowman" is not snow."""
    if stem not in known:
        for cut in range(2, min(len(stem) - 1, _LONGEST_WORD)):
            parts = _stems(f"{stem[:cut]} {stem[cut:]}")
            if parts <= known:
                return parts
    return frozenset([stem])


_SPELLING = re.compile(r"(?:to (?P<side>[0-5])|(?P<pond>pond)|mouth)(?:,? flow (?P<flow>[1-9][0-9]{0,8}))?")
# Until its branches are counted, this is the flow of a river whose file gives none.
_NOT_GIVEN = 0


def read_river(text: str) -> River | None:
    """
    >>> read_river("to 3 flow 4")
    River(inflows=(), outflow=3, pond=False, flow=4)
    """
    if found := _SPELLING.fullmatch(text):
        side = int(found["side"]) if found["side"] else None
        return River((), side, bool(found["pond"]), int(found["flow"] or _NOT_GIVEN))
    return None


def joined_rivers(rivers: Mapping[HexPos, River]) -> list[tuple[HexPos, River]]:
    """Rivers as they were read, now with their inflows and their flows."""
    inflows = defaultdict(list)
    for pos, river in rivers.items():
        if river.outflow is not None:
            inflows[pos.neighbors()[river.outflow]].append((river.outflow + 3) % 6)
    flows = _flows(_downstream(rivers), {pos: river.flow for pos, river in rivers.items() if river.flow})
    return [
        (pos, River(tuple(sorted(inflows[pos])), river.outflow, river.pond, flows.get(pos, 1)))
        for pos, river in sorted(rivers.items())
    ]


def written_rivers(rivers: Mapping[HexPos, River]) -> list[tuple[HexPos, str]]:
    """ "to 3" is the side by which the water leaves. A flow is written only where the branches do not add up to it."""
    downstream, arriving = _downstream(rivers), Counter[HexPos]()
    for pos, below in downstream.items():
        if below:
            arriving[below] += rivers[pos].flow
    given = {pos: river.flow for pos, river in rivers.items() if river.flow != (arriving[pos] or 1)}
    # A river that runs in a circle has no spring to count from.
    counted = _flows(downstream, given)
    given |= {pos: river.flow for pos, river in rivers.items() if river.flow != counted.get(pos, 1)}
    return [(pos, _course(river) + f" flow {river.flow}" * (pos in given)) for pos, river in rivers.items()]


def _course(river: River) -> str:
    if river.outflow is not None:
        return f"to {river.outflow}"
    return "pond" if river.pond else "mouth"


def _downstream(rivers: Mapping[HexPos, River]) -> dict[HexPos, HexPos | None]:
    below = {pos: None if river.outflow is None else pos.neighbors()[river.outflow] for pos, river in rivers.items()}
    return {pos: onward if onward in rivers else None for pos, onward in below.items()}


def _flows(downstream: Mapping[HexPos, HexPos | None], given: Mapping[HexPos, int]) -> dict[HexPos, int]:
    """From the springs down, each hex has the flow that is given, or else that of all that runs into it."""
    waiting, arriving = Counter(downstream.values()), Counter[HexPos]()
    ready, flows = [pos for pos in downstream if pos in given or pos not in waiting], {}
    while ready:
        pos = ready.pop()
        flows[pos] = given.get(pos) or arriving[pos] or 1
        if (below := downstream[pos]) and below not in given:
            arriving[below] += flows[pos]
            waiting[below] -= 1
            if not waiting[below]:
                ready.append(below)
    return flows


_SIDES = re.compile(r"(?:^|[ :])(?:(?:to ?)?(?P<sides>[0-9][0-9 ,;+/]*)|alone)$", re.IGNORECASE)


def written_road(rules: Rules, road: Road) -> str:
    sides = "to " + " ".join(map(str, road.sides)) if road.sides else "alone"
    return f"{written_id(rules.road, road.id)} {sides}"


def split_road(rules: Rules, text: str) -> tuple[str, tuple[int, ...] | None]:
    """What names the road, and its sides if the text gives them."""
    found = _SIDES.search(text)
    # A number by itself is no side: spreadsheets write 1 and 0 for yes and no.
    if not found or entry_named(rules.road, text) or text.isdigit():
        return text, None
    return text[: found.start()].rstrip(" :,"), tuple(sorted(set(map(int, re.findall(r"\d", found["sides"] or "")))))


def joined_roads(roads: Mapping[HexPos, Road], loose: Iterable[HexPos]) -> dict[HexPos, Road]:
    """Each of the `loose` hexes is joined to the roads beside it, but never so that three make a triangle."""
    links = {(pos, side) for pos in loose if pos in roads for side in range(6) if pos + DIRECTIONS[side] in roads}
    sides = {each: set(roads[each].sides) for pos, side in links for each in (pos, pos + DIRECTIONS[side])}

    def rank(link: tuple[HexPos, int]) -> tuple[bool, int]:
        """A road that already leads here comes first, and then a link that is part of a straight run."""
        pos, step, back = link[0], DIRECTIONS[link[1]], (link[1] + 3) % 6
        return back not in roads[pos + step].sides, -(pos - step in roads) - (pos + step + step in roads)

    for pos, side in sorted(sorted(links), key=rank):
        near, back = pos + DIRECTIONS[side], (side + 3) % 6
        by_a_third = any((side + turn) % 6 in sides[pos] and (back - turn) % 6 in sides[near] for turn in (1, -1))
        if back in sides[near] or not by_a_third:
            sides[pos].add(side)
            sides[near].add(back)
    return {pos: Road(road.id, tuple(sorted(sides[pos]))) if pos in sides else road for pos, road in roads.items()}


def find_dead_ends(roads: Mapping[HexPos, Road]) -> list[tuple[HexPos, HexPos]]:
    """Each hex whose road leads to a neighbour from which none comes back, with that neighbour."""
    links = ((pos, pos + DIRECTIONS[side], (side + 3) % 6) for pos, road in roads.items() for side in road.sides)
    return [(pos, near) for pos, near, back in links if near not in roads or back not in roads[near].sides]
