"""All that the rules can ask about one hex, as one value. Hexes that are alike share their answers."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from components.features import Reverts, River, Road, Site, States
from components.grid import HexPos
from components.rules import Rules, StateRule
from components.rules.effects import ChanceEffects


class Cell(NamedTuple):
    """It is read from a tile's components. With no terrain, there is nothing there."""

    terrain: str = ""
    site: str = ""
    river: bool = False
    road: str = ""
    states: tuple[str, ...] = ()
    timers: tuple[tuple[str, int], ...] = ()
    reverts: tuple[tuple[str, int], ...] = ()
    grown: bool = False

    def words(self, rules: Rules) -> set[str]:
        if not self.terrain:
            return set()
        # A mod that calls a terrain "river" or "village" means that terrain.
        features = {self.site, "river" * self.river, "road" * bool(self.road)} - rules.terrain_words - {""}
        return {self.terrain, *rules.terrain[self.terrain].tags, *features, *self.states}

    def state_rules(self, rules: Rules) -> dict[str, StateRule]:
        if not self.states:
            return {}
        return {key: rule for key, rule in (rules.state.retired | rules.state).items() if key in self.states}

    def blocks_sight(self, rules: Rules) -> bool:
        return bool(self.terrain and self._last_word(rules, "blocks_sight"))

    def passable(self, rules: Rules) -> bool:
        return bool(self.terrain and self._last_word(rules, "passable"))

    def cost(self, rules: Rules, perk: float | None = None, *, by_road: bool = True) -> float | None:
        """What entering costs, or None. `perk` is what the walker pays for this terrain at most."""
        if not self.terrain:
            return None
        terrain, states = rules.terrain[self.terrain], self.state_rules(rules).values()
        passable = self.passable(rules)
        if not passable and any(state.passable is False for state in states):
            return None
        costs = [cost for cost in (terrain.move_cost if passable else None, perk) if cost]
        if costs:
            ground = [min(costs), *(state.move_cost for state in states if state.move_cost)][-1]
            costs = [ground + rules.rivers.move_cost * self.river]
        if by_road and rules.road.defines(self.road):
            costs.append(rules.road[self.road].move_cost)
        return min(costs, default=None)

    def effects(self, rules: Rules, key: str) -> list[tuple[str, ChanceEffects]]:
        """Its terrain's and its states' "on_enter" or "on_rest", each with the id of what it comes from."""
        grounds = (
            [(self.terrain, rules.terrain[self.terrain]), *self.state_rules(rules).items()] if self.terrain else []
        )
        return [(name, effects) for name, ground in grounds if (effects := getattr(ground, key))]

    def with_terrain(self, terrain: str, until: int | None = None) -> "Cell":
        """Until the end of a turn, or for good. Passing changes pile up, and each ends in its own time."""
        if terrain == self.terrain or until is None:
            return self if terrain == self.terrain else self._replace(terrain=terrain, reverts=())
        under = [self.terrain, *(each for each, turn in self.reverts if turn <= until)][-1]
        later = [step for step in self.reverts if step[1] > until]
        return self._replace(terrain=terrain, reverts=(*[(under, until)] * (under != terrain), *later))

    def flipped(self, state: str, until: int | None = None) -> "Cell":
        """With the state if it lacks it, and else without. It is as for terrain: each timer flips it back."""
        own = [turn for each, turn in self.timers if each == state and until]
        later = [turn for turn in own if until and turn > until]
        # An odd number of flips falls due meanwhile, so it would have come to this anyway.
        back = [until] if until and (len(own) - len(later)) % 2 == 0 else []
        timers = [timer for timer in self.timers if timer[0] != state] + [(state, turn) for turn in back + later]
        return self._replace(states=tuple(sorted({*self.states} ^ {state})), timers=tuple(sorted(timers)))

    def with_state(self, state: str, held: bool, ends: int | None = None) -> "Cell":
        """Whatever was due to happen to the state is forgotten. `ends` is the last turn of its own `lasts`."""
        if (state in self.states) == held:
            return self
        cell = self.flipped(state)
        return cell._replace(timers=tuple(sorted([*cell.timers, (state, ends)]))) if ends else cell

    def _last_word(self, rules: Rules, key: str) -> bool:
        said: bool = getattr(rules.terrain[self.terrain], key)
        for state in self.state_rules(rules).values():
            said = said if (own := getattr(state, key)) is None else own
        return said


EMPTY_CELL = Cell()
# What some hexes would become. A question about land that does not exist yet takes these as an argument.
Cells = Mapping[HexPos, Cell]


def cell_of(terrain: str, parts: Mapping[type, Any], *, grown: bool) -> Cell:
    site, road, states, reverts = parts.get(Site), parts.get(Road), parts.get(States), parts.get(Reverts)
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


@lru_cache(maxsize=1024)
def _plain_cell(terrain: str, river: bool, grown: bool) -> Cell:
    """Searches ask about these thousands of times, and finding one is far quicker than making one."""
    return Cell(terrain, river=river, grown=grown)
