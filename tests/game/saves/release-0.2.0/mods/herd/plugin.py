"""Herd: real time. Sheep graze the land bare and move on, and it grows back behind them."""

import esper
from pydantic import Field

from components import Health, HealthBar, HexPos, Home, Marker, PropId, Start, Table, TerrainId, Tick, Ticks
from systems import App, inbox, request_tiles, resource, rules, set_resource, set_terrain, stream, terrain_at
from systems.actors import StepCost, end_turn


class HerdRule(Table):
    prop: PropId
    grazes: dict[TerrainId, TerrainId]
    sheep: int = Field(12, ge=1)
    stamina: int = Field(8, ge=1)
    sight: int = Field(8, ge=1)
    ticks_a_second: float = Field(10, ge=0)
    ticks_a_step: int = Field(6, ge=1)


def next_step(pos: HexPos, taken: set[HexPos], rule: HerdRule) -> HexPos:
    """Towards grass that is near both this sheep and the herd."""
    meals = [near for near in pos.spiral(rule.sight) if near not in taken and terrain_at(near) in rule.grazes]
    goal = min(meals or [pos], key=lambda near: near.distance(pos) + 3 * sum(map(near.distance, taken)) / len(taken))
    steps = [near for near in pos.neighbors() if near not in taken and StepCost()(near)] or [pos]
    return min(steps, key=lambda near: near.distance(goal) + 1.5 * stream("sheep").random())


class GrazingSystem(esper.Processor):
    """Reads Start and Tick. Each sheep has a tick of its own, on which it eats or walks."""

    def process(self, dt: float) -> None:
        rule, world, middle = rules().table(HerdRule), rules().world, HexPos(0, 0)
        if inbox(Start):
            request_tiles(world.hexes)
            set_resource(Home(middle, world.radius))
            for pos in sorted(filter(StepCost(), world.hexes), key=middle.distance)[: rule.sheep]:
                esper.create_entity(pos, Marker(rule.prop), Health(rule.stamina, rule.stamina), HealthBar("good"))
        if inbox(Tick):
            flock, beat = sorted(esper.get_components(HexPos, Health)), resource(Ticks).count % rule.ticks_a_step
            taken = {pos for _, (pos, _) in flock}
            for sheep, (pos, health) in flock[beat :: rule.ticks_a_step]:
                if left := rule.grazes.get(terrain_at(pos)):
                    set_terrain(pos, left)
                    health.current = min(health.most, health.current + 1)
                else:
                    esper.add_component(sheep, step := next_step(pos, taken, rule))
                    taken = taken - {pos} | {step}
                    health.current = max(1, health.current - 1)
            if beat == 0:
                end_turn()  # The [change] tables regrow the land, turn by turn.


def build(app: App) -> None:
    app.add_table("herd", HerdRule)
    if app.mode == "herd":
        app.remove_plugin("minimap")
        app.add_tick(lambda: rules().table(HerdRule).ticks_a_second)
        app.add_system(GrazingSystem())
