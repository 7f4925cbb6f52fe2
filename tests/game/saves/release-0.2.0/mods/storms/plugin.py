"""Storms drift over the map. Under one the party sees less, and is hurt when the day ends."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper
from pydantic import Field

from components import Chance, HexPos, Marker, Table, Wash
from components.actors import Damaged, Effect
from components.expedition import Happened
from systems import App, emit, is_known, rules, stream
from systems.actors import health_worth, hurt, in_stage, position_of
from systems.expedition import here, the_party


class StormRule(Table):
    chance: Chance = Field(0.3, description="That one gathers, each day.")
    distance: int = Field(5, ge=1, le=12, description="How far upwind of the party. It blows out at twice that.")
    radius: int = Field(1, ge=0, le=6)
    sight: int = Field(2, description="Hexes of sight lost under one.")
    damage: int = Field(1, ge=0)


@dataclass(frozen=True)
class Storm:
    wind: HexPos


class CallStorm(Effect):
    storm: bool = Field(False, description="A storm gathers overhead, and breaks tonight unless the party moves on.")

    def apply(self, target: int) -> None:
        gather(position_of(target), 0)

    def describe(self) -> str:
        return "a storm gathers"

    def worth(self, target: int, turn_worth: float) -> float:
        return -2 * health_worth(target)


def gather(aim: HexPos, distance: int) -> None:
    wind = stream("storms").choice(HexPos(0, 0).neighbors())
    esper.create_entity(aim - wind * distance, Storm(wind), Marker("storm_cloud"))


def stormy() -> set[HexPos]:
    radius = rules().table(StormRule).radius
    return {near for _, (pos, _) in esper.get_components(HexPos, Storm) for near in pos.spiral(radius)}


class StormSystem(esper.Processor):
    """Reads the stage "storms". Hurts the party, and writes the storms."""

    def process(self, dt: float) -> None:
        if not in_stage("storms"):
            return
        rule = rules().table(StormRule)
        if here() in stormy():
            emit(Happened(f"The storm breaks: each hero loses {rule.damage} health."))
            hurt(the_party(), rule.damage, "storm")
        for entity, (pos, storm) in sorted(esper.get_components(HexPos, Storm)):
            esper.add_component(entity, pos + storm.wind)
            if pos.distance(here()) > 2 * rule.distance:
                esper.delete_entity(entity)
        if stream("storms").random() < rule.chance:
            gather(here(), rule.distance)


def shadows() -> Iterator[Wash]:
    yield Wash([pos for pos in stormy() if is_known(pos)], "#1c2440", 0.45)


def build(app: App) -> None:
    app.add_table("storms", StormRule)
    app.add_effect(CallStorm)
    if app.mode == "expedition":
        app.add_stage("storms", before="hunger")
        app.add_system(StormSystem())
        app.adjust_stat("sight", lambda _, pos, sight: sight - rules().table(StormRule).sight * (pos in stormy()))
        app.add_tally(Damaged, lambda damaged: [("weather", "storm")] if damaged.cause == "storm" else [])
        app.add_overlay(shadows)
        app.add_tooltip(lambda pos: "Under a storm" if pos in stormy() else None)
