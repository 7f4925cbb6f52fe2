"""Herd: a real-time example. Sheep graze the land bare and move on, and the grass grows back behind them."""

import esper
from pydantic import Field

from components import Health, HealthBar, HexPos, Home, Marker, PropId, Start, Table, TerrainId, Tick, Ticks
from systems import App, end_turn, inbox, request_tiles, resource, rules, set_resource, set_terrain, stream, terrain_at
from systems.actors import StepCost


class HerdRule(Table):
    """The table [herd] of rules.toml. `grazes` maps each edible terrain to the terrain that a bite leaves."""

    prop: PropId
    grazes: dict[TerrainId, TerrainId]
    sheep: int = Field(12, ge=1)
    stamina: int = Field(8, ge=1)
    sight: int = Field(8, ge=1)
    ticks_a_second: float = Field(10, ge=0)
    ticks_a_step: int = Field(6, ge=1)


def next_step(pos: HexPos, herd: set[HexPos], rule: HerdRule) -> HexPos:
    """Returns a free hex beside `pos`, roughly towards grass that is near both this sheep and the whole herd."""
    grass = [near for near in pos.spiral(rule.sight) if near not in herd and terrain_at(near) in rule.grazes]
    # Choose the grass with the least sum of (distance from this sheep) + 3 * (mean distance from the herd).
    goal = min(grass, key=lambda near: near.distance(pos) + 3 * sum(map(near.distance, herd)) / len(herd), default=pos)
    steps = [near for near in pos.neighbors() if near not in herd and StepCost()(near)]
    # The random term makes the sheep wander, instead of walking in a straight line.
    return min(steps or [pos], key=lambda step: step.distance(goal) + 1.5 * stream("sheep").random())


class GrazingSystem(esper.Processor):
    """Reads Start to place the sheep, and Tick to let them eat or walk. Ends a turn every `ticks_a_step` ticks."""

    def process(self, dt: float) -> None:
        rule = rules().table(HerdRule)
        if inbox(Start):
            world = rules().world
            request_tiles(world.hexes)
            set_resource(Home(HexPos(0, 0), world.radius))
            walkable = filter(StepCost(), world.hexes)
            for pos in sorted(walkable, key=HexPos(0, 0).distance)[: rule.sheep]:
                esper.create_entity(pos, Marker(rule.prop), Health(rule.stamina, rule.stamina), HealthBar("good"))
        if inbox(Tick):
            all_sheep = sorted(esper.get_components(HexPos, Health))
            herd = {pos for _, (pos, _) in all_sheep}
            # Each sheep acts once in a round of `ticks_a_step` ticks. They are staggered, so not all move at once.
            tick_in_round = resource(Ticks).count % rule.ticks_a_step
            for sheep, (pos, health) in all_sheep[tick_in_round :: rule.ticks_a_step]:
                if terrain_at(pos) in rule.grazes:
                    set_terrain(pos, rule.grazes[terrain_at(pos)])
                    health.current = min(health.most, health.current + 1)
                else:
                    step = next_step(pos, herd, rule)
                    esper.add_component(sheep, step)
                    herd = herd - {pos} | {step}
                    health.current = max(1, health.current - 1)
            if tick_in_round == 0:
                end_turn()  # The [change] table of rules.toml regrows some grass at the end of each turn.


def build(app: App) -> None:
    app.add_table("herd", HerdRule)
    if app.mode == "herd":
        app.remove_plugin("minimap")
        app.add_tick(lambda: rules().table(HerdRule).ticks_a_second)
        app.add_system(GrazingSystem())
