"""Storms: clouds drift over the expedition's map. Under a storm, the party sees less and is hurt when the day ends."""

from dataclasses import dataclass

import esper
from pydantic import Field

from components import Chance, HexPos, Marker, Table, Wash
from components.actors import Damaged, Effect
from components.expedition import Happened
from systems import App, emit, in_stage, is_known, rules, stream
from systems.actors import health_worth, hurt, position_of
from systems.expedition import here, the_party


class StormRule(Table):
    """The settings for storms."""

    chance: Chance = Field(0.3, description="The chance that a new storm gathers, each day.")
    distance: int = Field(5, ge=1, le=12, description="A storm starts this far from the party, and ends twice as far.")
    radius: int = Field(1, ge=0, le=6, description="A storm's radius, in hexes.")
    sight: int = Field(2, description="How many hexes of sight an actor loses under a storm.")
    damage: int = Field(1, ge=0, description="The health that each hero loses by ending a day under a storm.")


@dataclass(frozen=True)
class Storm:
    """A component for the entity at a storm's centre. Each day, the offset `wind` is added to its position."""

    wind: HexPos


class CallStorm(Effect):
    """A new kind of effect. Any site event or combat move in TOML can start a storm with `storm = true`."""

    storm: bool = Field(False, description="A storm gathers overhead, and breaks tonight unless the party moves on.")

    def apply(self, target: int) -> None:
        spawn_storm(position_of(target), 0)

    def describe(self) -> str:
        return "a storm gathers"

    def worth(self, target: int, turn_worth: float) -> float:
        return -2 * health_worth(target)  # Bots treat a storm as being as bad as losing 2 health.


def spawn_storm(heading_for: HexPos, distance: int) -> None:
    wind = stream("storms").choice(HexPos(0, 0).neighbors())  # The storm starts `distance` hexes upwind.
    esper.create_entity(heading_for - wind * distance, Storm(wind), Marker("storm_cloud"))


def stormy_hexes() -> set[HexPos]:
    radius = rules().table(StormRule).radius
    return {pos for _, (center, _) in esper.get_components(HexPos, Storm) for pos in center.spiral(radius)}


class StormSystem(esper.Processor):
    """In the end-of-turn stage "storms", hurts a party under a storm, moves every storm, and may start a new one."""

    def process(self, dt: float) -> None:
        if not in_stage("storms"):
            return
        rule = rules().table(StormRule)
        if here() in stormy_hexes():
            emit(Happened(f"The storm breaks: each hero loses {rule.damage} health."))
            hurt(the_party(), rule.damage, "storm")
        for entity, (pos, storm) in sorted(esper.get_components(HexPos, Storm)):
            esper.add_component(entity, pos + storm.wind)
            if pos.distance(here()) > 2 * rule.distance:
                esper.delete_entity(entity)
        if stream("storms").random() < rule.chance:
            spawn_storm(here(), rule.distance)


def sight_in_weather(entity: int, pos: HexPos, sight: float) -> float:
    return sight - rules().table(StormRule).sight if pos in stormy_hexes() else sight


def build(app: App) -> None:
    app.add_table("storms", StormRule)
    app.add_effect(CallStorm)
    if app.mode == "expedition":
        app.add_stage("storms", before="hunger")
        app.add_system(StormSystem())
        app.adjust_stat("sight", sight_in_weather)
        app.add_tally(Damaged, lambda damaged: [("weather", "storm")] if damaged.cause == "storm" else [])
        app.add_overlay(lambda: [Wash([pos for pos in stormy_hexes() if is_known(pos)], "#1c2440", 0.45)])
        app.add_tooltip(lambda pos: "Under a storm" if pos in stormy_hexes() else None)
