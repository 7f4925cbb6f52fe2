"""Skirmish: a small wargame built on the actors plugin. Two sides take turns on a finite board, and you play blue."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper
from pydantic import Field

from components import (
    Bar,
    Chance,
    Command,
    Ending,
    Health,
    HexPos,
    Home,
    Label,
    Notice,
    Shape,
    Start,
    Table,
    Tint,
    Wash,
    reachable,
)
from components.actors import ActorRule, Died, Faction, Mover
from systems import App, emit, inbox, open_land, request_tiles, resource, rules, set_resource, tile_at
from systems.actors import (
    StepCost,
    actions_of,
    end_turn,
    expected_worth,
    in_stage,
    move_to,
    moves_of,
    perform,
    refill,
    spawn,
    uses_of,
)

# A movement budget that is larger than the cost of any route on the board.
UNLIMITED = 1000


class BoardRule(Table):
    """The table [board] of rules.toml."""

    radius: int = Field(4, ge=2, le=12)


class Soldier(ActorRule):
    """The [soldier.ID] tables. [action.attack] in rules.toml refers to a soldier's `reach`, `damage` and `aim`."""

    health: int = Field(3, ge=1)
    reach: int = Field(1, ge=1)
    damage: int = Field(2, ge=1)
    aim: Chance = 0.75


@dataclass
class Battle:
    """A resource with the blue unit that the player has selected, if any."""

    chosen: int | None = None


@dataclass(frozen=True)
class Order(Command):
    """The command for a click. It selects the blue unit on `pos`, or has the selected unit attack or walk there."""

    pos: HexPos


@dataclass(frozen=True)
class EndTurn(Command):
    """The command that ends blue's turn, and lets red move."""


class BattleSystem(esper.Processor):
    """Reads Start, Order, EndTurn, Died and the stage "red". Creates and moves the units, and sets the Ending."""

    def process(self, dt: float) -> None:
        if inbox(Start):
            center = next(open_land(), HexPos(0, 0))
            set_up_battle(center, rules().table(BoardRule).radius)
        for order in inbox(Order):
            follow_order(order.pos)
        if inbox(EndTurn):
            resource(Battle).chosen = None
            end_turn()
        if in_stage("red"):
            play_red_turn()
            for unit in (*army("blue").values(), *army("red").values()):
                refill(unit)
        if inbox(Died):
            if not army("blue"):
                set_resource(Ending("red", "Red wins."))
            elif not army("red"):
                set_resource(Ending("won", "Blue wins."))


def army(side: str) -> dict[HexPos, int]:
    """Returns the living units of one side, keyed by hex."""
    units = sorted(esper.get_components(HexPos, Faction, Health))
    return {pos: unit for unit, (pos, faction, health) in units if faction.id == side and health.current}


def set_up_battle(center: HexPos, radius: int) -> None:
    """Generates the board, and gives each side one soldier of each kind: blue at the left end, and red at the right."""
    request_tiles(center.spiral(radius))
    set_resource(Home(center, radius))
    step_cost = StepCost()
    ground = reachable(center, UNLIMITED, lambda pos: step_cost(pos) if pos.distance(center) <= radius else None)
    left_to_right = sorted(ground, key=lambda pos: pos.to_doubled("double-width"))
    half = len(left_to_right) // 2
    spawn_army("blue", "#2f7bff", left_to_right[:half])
    spawn_army("red", "#ff3b30", left_to_right[::-1][:half])


def spawn_army(side: str, color: str, hexes: list[HexPos]) -> None:
    for pos, kind in zip(hexes, rules().entries(Soldier), strict=False):
        unit = spawn(Soldier, kind, pos, Faction(side), Tint(color, 0.6))
        refill(unit)


def follow_order(pos: HexPos) -> None:
    """Selects the blue unit on `pos` if it can still act. On any other hex, has the selected unit attack or walk."""
    battle = resource(Battle)
    unit = army("blue").get(pos)
    if unit:
        can_act = esper.component_for_entity(unit, Mover).points > 0
        battle.chosen = unit if can_act else None
    elif battle.chosen and attack_or_walk(battle.chosen, pos):
        battle.chosen = None
    else:
        emit(Notice("Choose a blue unit, then a lit tile or an enemy within its reach."))


def play_red_turn() -> None:
    """Has each red unit attack the nearest blue unit, or walk towards it if it is out of reach."""
    for pos, unit in army("red").items():
        enemy_pos = min(army("blue"), key=pos.distance, default=None)
        if enemy_pos and not attack_or_walk(unit, enemy_pos):
            attack_or_walk(unit, best_move_towards(unit, enemy_pos))


def best_move_towards(unit: int, goal: HexPos) -> HexPos:
    """Returns the hex within the unit's movement range from which the rest of the way to `goal` is cheapest."""
    step_cost = StepCost()
    cost_to_goal = reachable(goal, UNLIMITED, lambda pos: step_cost(pos) if tile_at(pos) else None)
    return min(moves_of(unit), key=lambda pos: cost_to_goal.get(pos, UNLIMITED))


def attack_or_walk(unit: int, target: HexPos) -> bool:
    """Spends a unit's turn on attacking `target`, or else on walking there. Returns False if it can do neither."""
    actions = actions_of(unit) or ["attack"]
    attacks = [use for action in actions for use in uses_of(unit, action) if use.pos == target]
    if attacks:
        perform(max(attacks, key=expected_worth))
    elif target in moves_of(unit):
        move_to(unit, target)
    else:
        return False
    esper.component_for_entity(unit, Mover).points = 0  # No movement points means that the unit's turn is over.
    return True


def moves_and_health_bars() -> Iterator[Shape]:
    """Highlights the selected unit's movement range, and draws health bars. A unit that has acted gets a grey bar."""
    chosen = resource(Battle).chosen
    if chosen:
        yield Wash(tuple(moves_of(chosen)), "#ffffff", 0.35)
    for _, (pos, health, mover) in esper.get_components(HexPos, Health, Mover):
        yield Bar(pos, health.current / health.most, "good" if mover.points else "quiet")


def army_sizes() -> Label:
    blue_count = len(army("blue"))
    red_count = len(army("red"))
    return Label(f"Blue {blue_count}, red {red_count}", "title")


def build(app: App) -> None:
    # Remove the base game and the editor, so that the mod plays the same whichever game mode was started.
    app.remove_plugin("expedition")
    app.remove_plugin("sandbox")
    app.add_table("board", BoardRule)
    app.add_entries("soldier", Soldier)
    app.add_resource(Battle())
    app.add_stage("red")
    app.add_system(BattleSystem())
    app.bind_key("order", "Click Enter", "Choose a unit, move it, or strike", on_tile=Order)
    app.bind_key("end turn", "Space", "Let red move", command=EndTurn(), button="End turn")
    app.add_overlay(moves_and_health_bars)
    app.add_status(army_sizes)
    app.add_status(lambda: "Each turn, a unit moves or strikes.")
