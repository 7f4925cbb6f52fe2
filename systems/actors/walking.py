"""Plans an actor's move from what its side knows, and walks it step by step over the land as it really is."""

from typing import NamedTuple

import esper

from components import Ending, HexPos, SideTurnBegan, find_path, reachable
from components.actors import Faction, Mover
from components.actors.parts import WalkGoesOn
from components.grid.paths import Cost, Crossing
from systems import emit, has_resource, inbox, resource, tile_at
from systems.actors.fog import actors_seen_by, remembered_cells
from systems.actors.movement import move_to, refill
from systems.actors.queries import faction_of, position_of
from systems.actors.step_costs import StepCost, step_cost
from systems.core.fog import own_fog
from systems.core.registries import PlayRegistry

# Costs such as 1.1 and 2.2 do not add up exactly, so a step may cost this much more than the points that are left.
_ROUNDING_SLACK = 1e-6


class _SearchCosts(NamedTuple):
    """The two cost functions that `find_path` and `reachable` take."""

    entering: Cost
    crossing: Crossing | None


def units_of(faction: str) -> dict[HexPos, int]:
    """Returns the actors of a faction, keyed by hex, in the order of their creation."""
    actors = sorted(esper.get_components(HexPos, Faction, Mover))
    return {pos: entity for entity, (pos, owner, _) in actors if owner.id == faction}


def enemies_seen_by(entity: int) -> dict[HexPos, int]:
    """Returns the actors of other factions that an actor's side has in view, keyed by hex.

    A side sees through all its Explorers. A side that has no fog of its own sees every actor.
    """
    faction = faction_of(entity)
    return {pos: other for pos, other in actors_seen_by(faction).items() if faction_of(other) != faction}


def moves_of(entity: int) -> dict[HexPos, float]:
    """Returns the hexes that an actor can walk to with its remaining movement points, each with the cost of the walk.

    Routes go round other actors, and end on any hex that `App.stop_moves_at` names. The actor's own hex is included, at
    a cost of 0.

    If the actor's faction has its own fog, the result depends only on what that faction has seen, so it is safe to
    draw. Routes keep to known hexes, and take no account of hidden actors. Use `walk` to follow such a route.
    """
    points = esper.component_for_entity(entity, Mover).points
    return reachable(position_of(entity), points, *_expected_costs(entity))


def route_to(entity: int, goal: HexPos) -> list[HexPos] | None:
    """Returns the hexes of an actor's cheapest route to `goal`, both ends included, or None if `moves_of` lacks it."""
    moves = moves_of(entity)
    if goal not in moves:
        return None
    entering, crossing = _expected_costs(entity)
    return find_path(position_of(entity), goal, lambda pos: entering(pos) if pos in moves else None, crossing)


def walk(entity: int, goal: HexPos) -> bool:
    """Starts an actor on its `route_to` a hex, and returns True. Returns False if there is no such route.

    The actor takes one step for each `Beat`, pays for it, and emits `Moved`. No command is delivered meanwhile. The
    walk stops early if an enemy comes into view, or if a step turns out to be blocked or too dear. The actor then keeps
    the points that it has not spent, unless it stands on a hex that `App.stop_moves_at` names.
    """
    route = route_to(entity, goal)
    if route is None:
        return False
    _take_step(entity, tuple(route[1:]))
    return True


class WalkingSystem(esper.Processor):
    """Continues walks, and refills a side's units when its turn begins.

    Reads WalkGoesOn and SideTurnBegan. Writes Mover, HexPos, Moved and WalkGoesOn.
    """

    def process(self, dt: float) -> None:
        for began in inbox(SideTurnBegan):
            for unit in units_of(began.side).values():
                refill(unit)
        for step in inbox(WalkGoesOn):
            # The walker may have died, or have been pushed off its route, since its last step.
            is_on_route = esper.entity_exists(step.entity) and esper.try_component(step.entity, HexPos) == step.pos
            if not is_on_route or has_resource(Ending):
                continue
            if step.pos in stops_for(step.entity):
                esper.component_for_entity(step.entity, Mover).points = 0
            elif set(enemies_seen_by(step.entity).values()) <= set(step.enemies_seen):
                _take_step(step.entity, step.ahead)


def _take_step(entity: int, ahead: tuple[HexPos, ...]) -> None:
    """Moves an actor onto the first of the hexes `ahead`, if it can go there, and asks for the next step."""
    if not ahead:
        return
    pos = ahead[0]
    cost = step_cost(entity, pos, position_of(entity)) if tile_at(pos) else None
    if cost is None or cost > esper.component_for_entity(entity, Mover).points + _ROUNDING_SLACK:
        return
    enemies_seen = tuple(enemies_seen_by(entity).values())
    if move_to(entity, pos, cost, arrived=len(ahead) == 1):
        # The last step is followed by a beat too, because it may have led into the zone of an enemy that was hidden.
        emit(WalkGoesOn(entity, pos, ahead[1:], enemies_seen))


def stops_for(entity: int) -> set[HexPos]:
    """Returns the hexes that end an actor's move, according to the functions given to `App.stop_moves_at`."""
    return {pos for list_hexes in resource(PlayRegistry).stops for pos in list_hexes(entity)}


def _expected_costs(entity: int) -> _SearchCosts:
    """Returns the costs of an actor's steps as the actor's side believes them to be."""
    faction = faction_of(entity)
    fog = own_fog(faction)
    costs = StepCost.of(entity, remembered_cells(faction))
    occupied = actors_seen_by(faction)
    stops = stops_for(entity) - {position_of(entity)}
    usual_crossing = costs.crossing

    def entering(pos: HexPos) -> float | None:
        has_ground = pos in fog.known if fog else tile_at(pos)
        return costs(pos) if has_ground and pos not in occupied else None

    def crossing(a: HexPos, b: HexPos) -> float | None:
        if a in stops:
            return None
        return usual_crossing(a, b) if usual_crossing else 0

    return _SearchCosts(entering, crossing if stops else usual_crossing)
