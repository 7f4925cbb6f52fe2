"""A summary of one hex as a single hashable value, so that hexes that are alike can share cached answers."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from components.features import Reverts, River, Road, Site, States
from components.grid import HexPos
from components.rules import Rules, StateRule
from components.rules.values import ChanceEffects


class Cell(NamedTuple):
    """Everything that the rules can ask about one hex, as one immutable value. `cell_at(pos)` returns it.

    A cell is a copy of what the tile's components say. The methods `with_terrain` and `with_state` return a changed
    cell and leave the map alone, which suits previews. `set_cells` writes cells back to the map.
    """

    terrain: str = ""
    """The terrain's id, or "" if there is nothing on the hex, as beyond the rim of a finite world."""
    site: str = ""
    """The id of the site on the hex, or ""."""
    river: bool = False
    road: str = ""
    """The id of the kind of road on the hex, or ""."""
    states: tuple[str, ...] = ()
    """The ids of the hex's tile states, such as "burning"."""
    timers: tuple[tuple[str, int], ...] = ()
    """Pairs of (tile state id, turn number). Each pair switches that state on or off when that turn ends."""
    reverts: tuple[tuple[str, int], ...] = ()
    """Pairs of (terrain id, turn number), soonest first. When that turn ends, the hex returns to that terrain."""
    grown: bool = False
    """True if the hex has a tile entity. Otherwise the cell describes what would grow there."""

    def words(self, rules: Rules) -> set[str]:
        """Returns the names by which rules can refer to this hex, as in `on = ["forest"]`. These are its *words*.

        They are the terrain's id and tags, the ids of the site and the tile states, and "river" or "road" if the hex
        has one.
        """
        if not self.terrain:
            return set()
        features = set()
        if self.site:
            features.add(self.site)
        if self.river:
            features.add("river")
        if self.road:
            features.add("road")
        # If a mod has a terrain or a tag called "river" or "village", that name matches only the terrain, and no longer
        # an actual river or site.
        features -= rules.terrain_words
        return {self.terrain, *rules.terrain[self.terrain].tags, *features, *self.states}

    def state_rules(self, rules: Rules) -> dict[str, StateRule]:
        """Returns the rule of each tile state on this hex, keyed by id, in the order of the rules files."""
        if not self.states:
            return {}
        all_states = rules.state.retired | rules.state
        return {state: rule for state, rule in all_states.items() if state in self.states}

    def blocks_sight(self, rules: Rules) -> bool:
        """Returns whether this hex hides what lies behind it. A tile state can override the terrain's setting."""
        return bool(self.terrain and self._flag_after_states(rules, "blocks_sight"))

    def passable(self, rules: Rules) -> bool:
        """Returns whether this hex is open to every actor, with no need of a road or of special movement `costs`.

        A tile state can override the terrain.
        """
        return bool(self.terrain and self._flag_after_states(rules, "passable"))

    def cost(
        self,
        rules: Rules,
        perk: float | None = None,
        *,
        by_road: bool = True,
        own_costs: Mapping[str, float | None] | None = None,
    ) -> float | None:
        """Returns the movement cost of entering this hex, or None if it cannot be entered.

        Adjustments that were added with `app.adjust_cost` are not included.

        `perk` is the walker's own cost for this ground, from its `costs` table, and is used if it is lower than the
        terrain's cost. A perk also lets the walker enter impassable terrain, but not a hex that a tile state makes
        impassable.

        With `by_road=False`, the walker does not come along the hex's road, and gains nothing by it.

        `own_costs` is the walker's `Mover.move_costs`. A cost that fits the hex takes the place of the terrain's.
        """
        if not self.terrain:
            return None
        terrain = rules.terrain[self.terrain]
        states = self.state_rules(rules)
        cost: float | None = terrain.move_cost if self.passable(rules) else None
        if cost is None and any(state.passable is False for state in states.values()):
            return None
        own_word = self._deciding_word(rules, own_costs) if own_costs else None
        if own_costs and own_word:
            cost = own_costs[own_word]
            # Ground that is closed to the walker stays closed along a road.
            by_road = by_road and cost is not None
        if perk:
            cost = perk if cost is None else min(cost, perk)
        if cost is not None:
            for name, state in states.items():
                if name != own_word:
                    cost = state.move_cost or cost
            cost += rules.rivers.move_cost * int(self.river)
        if by_road and rules.road.defines(self.road):
            road_cost = rules.road[self.road].move_cost
            return road_cost if cost is None else min(cost, road_cost)
        return cost

    def _deciding_word(self, rules: Rules, own_costs: Mapping[str, float | None]) -> str | None:
        """Returns the key of `own_costs` that fits this hex best: the dearest, but a tag only if nothing else fits."""
        fitting = sorted(self.words(rules) & own_costs.keys())
        tags = set(rules.terrain[self.terrain].tags) - {self.terrain}
        return max(fitting, key=lambda word: (word not in tags, own_costs[word] or math.inf), default=None)

    def effects(self, rules: Rules, key: str) -> list[tuple[str, ChanceEffects]]:
        """Returns the effects of this hex on an actor, as pairs of (id of the terrain or tile state, its effects).

        `key` is "on_enter" for stepping on the hex, or "on_rest" for ending a turn there.
        """
        if not self.terrain:
            return []
        sources = [(self.terrain, rules.terrain[self.terrain]), *self.state_rules(rules).items()]
        return [(name, getattr(rule, key)) for name, rule in sources if getattr(rule, key)]

    def with_terrain(self, terrain: str, until: int | None = None) -> "Cell":
        """Returns a copy of this cell with another terrain, either permanently or until the end of the turn `until`.

        Temporary changes stack: a flood on temporary snow goes back to snow, and the snow later goes back to grass.
        """
        if terrain == self.terrain:
            return self
        if until is None:
            return self._replace(terrain=terrain, reverts=())
        # When this temporary terrain expires, the hex gets the terrain that it would have had by then anyway.
        returns_to = self.terrain
        reverts = []
        for old_terrain, turn in self.reverts:
            if turn <= until:
                returns_to = old_terrain
            else:
                reverts.append((old_terrain, turn))
        if returns_to != terrain:
            reverts.insert(0, (returns_to, until))
        return self._replace(terrain=terrain, reverts=tuple(reverts))

    def with_state(self, state: str, held: bool, ends: int | None = None) -> "Cell":
        """Returns a copy of this cell that has the tile state `state` if `held` is true, and otherwise lacks it.

        If the cell is like that already, it is returned unchanged. Otherwise the state's old timers are dropped and,
        with `ends`, a new timer switches the state back at the end of that turn.
        """
        if (state in self.states) == held:
            return self
        cell = self.with_state_toggled(state)
        if not ends:
            return cell
        return cell._replace(timers=tuple(sorted([*cell.timers, (state, ends)])))

    def with_state_toggled(self, state: str, until: int | None = None) -> "Cell":
        """Returns a copy with a tile state switched on or off, either permanently or until the end of turn `until`.

        Temporary toggles stack as they do in `with_terrain`: after `until`, the state follows its old timers again.
        """
        timers = [(other, turn) for other, turn in self.timers if other != state]
        if until:
            old_turns = [turn for other, turn in self.timers if other == state]
            timers += [(state, turn) for turn in old_turns if turn > until]
            # If the old timers would have toggled the state an odd number of times by `until`, it would end up just as
            # this toggle leaves it. Only an even number therefore needs a timer that toggles the state back.
            toggles_meanwhile = sum(turn <= until for turn in old_turns)
            if toggles_meanwhile % 2 == 0:
                timers.append((state, until))
        states = set(self.states) ^ {state}
        return self._replace(states=tuple(sorted(states)), timers=tuple(sorted(timers)))

    def _flag_after_states(self, rules: Rules, key: str) -> bool:
        """Returns the terrain's value for a key such as "passable", or that of the last tile state that sets it."""
        flag: bool = getattr(rules.terrain[self.terrain], key)
        for state in self.state_rules(rules).values():
            override = getattr(state, key)
            if override is not None:
                flag = override
        return flag


EMPTY_CELL = Cell()

Cells = Mapping[HexPos, Cell]
"""An imagined change to the map, as a mapping from each changed hex to its new `Cell`.

Several functions that query the map take `Cells` as their last argument, and then answer as if the land had changed in
that way.
"""


def cell_of(terrain: str, parts: Mapping[type, Any], *, grown: bool) -> Cell:
    """Builds a cell from a terrain id and a tile's components, which `parts` holds by their type."""
    site = parts.get(Site)
    road = parts.get(Road)
    states = parts.get(States)
    reverts = parts.get(Reverts)
    if not (site or road or states or reverts):
        return _plain_cell(terrain, River in parts, grown)
    return Cell(
        terrain,
        site.id if site else "",
        River in parts,
        road.id if road else "",
        states.ids if states else (),
        states.timers if states else (),
        reverts.steps if reverts else (),
        grown,
    )


# Pathfinding asks for thousands of cells with only a terrain and perhaps a river. A cache hit is far quicker than
# building a named tuple.
@lru_cache(maxsize=1024)
def _plain_cell(terrain: str, river: bool, grown: bool) -> Cell:
    return Cell(terrain, river=river, grown=grown)
