"""The debug overlay "explain": why the hovered tile has its terrain, and which others it could have had."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import esper
import numpy as np

from components import HexPos, Hover, KnownLand, Layout, Line, Rules
from components.features import BirthContext, Wild
from components.resources import DrawnMap, Journal
from components.ui.widgets import Grid, Label, Panel, Swatch, Widget, fact_table, row
from systems import Tiles, cached, has_resource, in_world, resource, rules, terrain_at, tile_at, try_resource
from systems.debug.birth_explanation import birth_verdicts
from systems.debug.diagrams import diagram_panel, is_diagram_shown
from systems.generation import change_pass
from systems.generation.deck import dealt_terrains
from systems.generation.endless import EndlessWorld, trace_birth
from systems.generation.growth import GrowthModel
from systems.generation.journal import recorded_birth_at
from systems.terrain.climate import sample_climate
from systems.terrain.land import Floats
from systems.view.viewer import is_secret, shown_cell, viewed_fog, viewer_knows

_TERRAIN_PANEL_WIDTH = 440
_MAX_CANDIDATES_LISTED = 8
_MAX_RULED_OUT_LISTED = 16
_MAX_BIRTH_RULES_LISTED = 5
_NO_NEIGHBORS = BirthContext((None,) * 6, None)


@dataclass(frozen=True)
class TerrainExplanation:
    """The climate of one hex, the terrains that could have grown there, and why the others could not."""

    climate: dict[str, float]
    # The chance of each terrain that could have grown, likeliest first.
    odds: dict[str, float]
    # The terrains that could not have grown, keyed by the reason, such as "moisture too low".
    ruled_out: dict[str, list[str]]
    # True if no terrain could grow on the hex, so that it got the rules' `fallback` terrain.
    nothing_fits: bool
    is_dealt: bool = False


class _Explanation(NamedTuple):
    """The panel that explains a tile's terrain, and the side of the neighbour that the tile grew from, if any."""

    panel: Panel
    parent_side: int | None = None


def terrain_panel() -> Panel | None:
    """Returns the panel that explains the hovered tile's terrain, or None while the "explain" overlay is off.

    It shows the climate, the parent tile, the odds of each possible terrain, and why the others were ruled out.
    """
    if not is_diagram_shown("explain"):
        return None
    pos = resource(Hover).tile
    if pos is None:
        return diagram_panel("Why this terrain?", "Point at a tile.", max_width=_TERRAIN_PANEL_WIDTH)
    return _explain_tile(pos).panel


def parent_link() -> Iterator[Line]:
    """Yields a line to the hovered tile from the parent tile that it grew from, with a dot on the parent."""
    pos = resource(Hover).tile
    if pos is None or not is_diagram_shown("explain"):
        return
    parent_side = _explain_tile(pos).parent_side
    if parent_side is not None:
        start = resource(Layout).center(pos.neighbors()[parent_side])
        end = resource(Layout).center(pos)
        yield from (Line((start, end), "ink", 6), Line((start,), "ink", 17))
        yield from (Line((start, end), "circle", 3), Line((start,), "circle", 13))


def _explain_tile(pos: HexPos) -> _Explanation:
    """Returns the explanation of a tile's terrain. The values that the cache cannot track are passed as arguments."""
    if is_only_remembered(pos):
        summary = "It is out of sight. Go nearer to learn more."
        return _Explanation(diagram_panel(f"Why {shown_cell(pos).terrain}?", summary, max_width=_TERRAIN_PANEL_WIDTH))
    tile = tile_at(pos)
    is_wild = tile is not None and esper.has_component(tile, Wild)
    has_fog = viewed_fog() is not None
    has_unseen_neighbor = has_fog and any(map(is_unseen, pos.neighbors()))
    is_birth_secret = has_fog and any(map(is_unseen, pos.spiral(change_pass.reach(rules()))))
    return _cached_explanation(pos, is_wild, has_unseen_neighbor, is_birth_secret)


def is_unseen(pos: HexPos) -> bool:
    return in_world(pos) and not viewer_knows(pos)


def is_only_remembered(pos: HexPos) -> bool:
    """Returns whether the tile that the viewer knows on a hex may differ from the real one, in a way that is secret."""
    fog = viewed_fog()
    if fog is None or has_resource(KnownLand):
        return False
    return is_secret(pos) or pos in fog.tiles


@cached(Rules, Tiles, max_size=1)
def _cached_explanation(pos: HexPos, is_wild: bool, has_unseen_neighbor: bool, is_birth_secret: bool) -> _Explanation:
    """Builds the panel that explains why a tile has its terrain. `is_wild` says that it grew in the map editor."""
    world = resource(EndlessWorld)
    terrain = terrain_at(pos)
    title = f"Why {terrain}?"
    if has_unseen_neighbor:
        # Only the climate is shown, because the parent and the odds would reveal what lies under the fog.
        summary = "It grew beside land that you have not seen. Go nearer to learn more."
        climate = fact_table(*_climate_rows(explain_terrain(world, pos, _NO_NEIGHBORS)))
        return _Explanation(diagram_panel(title, summary, climate, max_width=_TERRAIN_PANEL_WIDTH))

    # The map editor keeps a Journal resource, from which a tile's parent and neighbours can be looked up. Other games
    # have no Journal, so those facts are recomputed from the world seed.
    journal = try_resource(Journal)
    if journal:
        birth = recorded_birth_at(journal, pos) if is_wild else None
        grew_as = terrain
    else:
        birth, grew_as = trace_birth(world.seed, world.growth, pos)
    reasons = explain_terrain(world, pos, birth or _NO_NEIGHBORS)
    parent = row(Swatch("circle"), birth.parent) if birth and birth.parent else "none"
    panel = diagram_panel(
        title,
        _summarize_origin(terrain, birth, grew_as, reasons),
        fact_table(("parent", parent), *_climate_rows(reasons)),
        *(() if is_birth_secret else _birth_widgets(pos)),
        *_candidate_widgets(reasons),
        max_width=_TERRAIN_PANEL_WIDTH,
    )
    return _Explanation(panel, birth.parent_side if birth else None)


def _summarize_origin(terrain: str, birth: BirthContext | None, grew_as: str, reasons: TerrainExplanation) -> str:
    """Returns one or two sentences that tell the player how a tile came to have its terrain."""
    enclosing_terrains = rules().terrain[terrain].inside
    if birth is None:
        return "It was set by hand, or by a change. Left to grow, it would have had these odds."
    if terrain == grew_as and reasons.is_dealt:
        return "It was dealt from the deck."
    if enclosing_terrains is not None:
        return f"Its six neighbours all match {', '.join(enclosing_terrains)}, so it replaced what grew here."
    if reasons.nothing_fits and terrain == rules().fallback:
        return "Nothing fits here, so it is the fallback."
    if terrain != grew_as:
        return f"The growth rule gives {grew_as} here, with these odds. A change or other rules made it {terrain}."
    if terrain not in reasons.odds:
        return "It was changed as or after it grew, or grew under earlier rules. These are the odds now."
    if birth.parent is None:
        return "It has no parent, so it was drawn by weight."
    return "It kept its parent's terrain." if birth.parent == terrain else "It changed from its parent's terrain."


def _climate_rows(reasons: TerrainExplanation) -> list[tuple[str, str]]:
    rows = []
    for field, value in reasons.climate.items():
        source = ", from its picture" if field in rules().field_pictures else ""
        rows.append((field, f"{value:.2f}{source}"))
    return rows


def _birth_widgets(pos: HexPos) -> Iterator[Widget]:
    """Yields panel rows on the changes at birth, the passage and the site that the world's generator gave a hex."""
    # No generation pass runs on tiles that were grown in the editor or drawn on a map.
    if has_resource(Journal) or has_resource(DrawnMap):
        return
    verdicts = sorted(birth_verdicts(pos), key=lambda pair: pair[1].startswith(("needs", "suits")))
    if verdicts:
        yield Label("At birth", "heading")
        yield fact_table(*((name, Label(text, "small", lines=2)) for name, text in verdicts[:_MAX_BIRTH_RULES_LISTED]))


def _candidate_widgets(reasons: TerrainExplanation) -> Iterator[Widget | str]:
    """Yields panel rows with the odds of each terrain that could have grown on a hex, and why the others could not."""
    candidates = [
        (Swatch(rules().terrain[terrain].color), Label(terrain), Label(f"{chance:.1%}"))
        for terrain, chance in reasons.odds.items()
    ]
    yield Label("Candidates", "heading")
    yield Grid(tuple(candidates[:_MAX_CANDIDATES_LISTED])) if candidates else "None"
    if len(candidates) > _MAX_CANDIDATES_LISTED:
        yield Label(f"and {len(candidates) - _MAX_CANDIDATES_LISTED} rarer", "quiet")
    if reasons.ruled_out:
        yield Label("Ruled out", "heading")
    yield fact_table(*((reason, _abbreviated_list(terrains)) for reason, terrains in reasons.ruled_out.items()))


def _abbreviated_list(ids: list[str]) -> str:
    listed = ", ".join(ids[:_MAX_RULED_OUT_LISTED])
    return f"{listed}, ..." if len(ids) > _MAX_RULED_OUT_LISTED else listed


def explain_terrain(world: EndlessWorld, pos: HexPos, birth: BirthContext) -> TerrainExplanation:
    """Returns the odds of each terrain on one hex, and the reasons why other terrains could not grow there.

    `birth` gives the neighbours and the parent tile that the hex had when it grew.
    """
    growth = world.growth
    fields = sample_climate(world.seed, growth.rules, np.array([pos.q]), np.array([pos.r]))
    climate = {name: float(values[0]) for name, values in fields.items()}
    if dealt_terrains(world.seed, growth, np.array([pos.q]), np.array([pos.r]))[0] != growth.none:
        return _explain_deck(growth.rules, climate)

    neighbors, parents = growth.neighbors_and_parents([birth])
    fitting = growth.fitting(growth.suited(fields, (1,)), neighbors)
    chance_by_hex, cumulative_weights = growth.odds(parents, fitting)
    change_chance = float(chance_by_hex[0])
    weights = np.diff(cumulative_weights[0], prepend=0)

    odds = {}
    if birth.parent and change_chance < 1:
        odds[birth.parent] = 1 - change_chance
    if change_chance > 0 and weights.any():
        shares = zip(growth.ids, (weights / cumulative_weights[0, -1]).tolist(), strict=True)
        odds |= {terrain: change_chance * share for terrain, share in shares if share}

    ruled_out: dict[str, list[str]] = {}
    for terrain, weight in zip(growth.ids, weights, strict=True):
        if terrain not in odds:
            ruled_out.setdefault(_why_ruled_out(terrain, weight, growth, fields, birth), []).append(terrain)
    return TerrainExplanation(climate, _likeliest_first(odds), ruled_out, nothing_fits=not odds)


def _explain_deck(world_rules: Rules, climate: dict[str, float]) -> TerrainExplanation:
    """Explains a hex that is dealt from a deck, where a terrain's odds are its share of the deck."""
    odds = {terrain: count / world_rules.world.deck_size for terrain, count in world_rules.world.deck.items() if count}
    missing = [terrain for terrain in world_rules.terrain if terrain not in odds]
    ruled_out = {"not in the deck": missing} if missing else {}
    return TerrainExplanation(climate, _likeliest_first(odds), ruled_out, nothing_fits=False, is_dealt=True)


def _why_ruled_out(
    terrain: str, weight_here: float, growth: GrowthModel, fields: Mapping[str, Floats], birth: BirthContext
) -> str:
    """Returns a phrase that says why a terrain could not grow on a hex, such as "moisture too low"."""
    rule = growth.rules.terrain[terrain]
    if rule.inside is not None:
        return "grows only inside others"
    for name, (low, high) in rule.where.items():
        value = fields[name][0]
        if not low <= value <= high:
            return f"{name} too low" if value < low else f"{name} too high"
    for neighbor in birth.beside:
        if neighbor in growth.index and growth.bans[growth.index[neighbor], growth.index[terrain]]:
            return f"never beside {neighbor}"
    if rule.weight == 0:
        return "weight is 0"
    # The terrain fits the hex, so the parent tile's terrain is the cause. If the terrain still has a weight here, the
    # parent's `change_chance` is 0. Otherwise the parent's `becomes` gives this terrain a factor of 0.
    return f"{birth.parent} never changes" if weight_here else f"{birth.parent} never becomes it"


def _likeliest_first(odds: dict[str, float]) -> dict[str, float]:
    return {terrain: odds[terrain] for terrain in sorted(odds, key=lambda terrain: -odds[terrain])}
