from components import Fog, Table
from components.expedition import entries, events, run_state, tables
from systems import App
from systems.expedition import bots
from systems.expedition.beacons import BeaconSystem
from systems.expedition.blight import BlightSystem
from systems.expedition.burning import BurningSystem
from systems.expedition.camping import CampSystem
from systems.expedition.choices import ChoiceSystem
from systems.expedition.chronicle import ChronicleSystem
from systems.expedition.days import DaySystem
from systems.expedition.ending import EndingSystem
from systems.expedition.fights import FightSystem
from systems.expedition.health import HealthSystem
from systems.expedition.hunger import HungerSystem
from systems.expedition.monsters import MonsterSystem
from systems.expedition.movement import MovementSystem
from systems.expedition.planting import PlantingSystem
from systems.expedition.rumors import RumorSystem
from systems.expedition.sight import SightSystem
from systems.expedition.sites import SiteSystem
from systems.expedition.spawning import SpawnSystem
from systems.expedition.start import StartSystem
from systems.expedition.stores import StoresSystem
from systems.expedition.threats import ThreatSystem
from systems.expedition.token import TokenSystem
from systems.expedition.view import view_plugin

TABLES: dict[str, type[Table]] = {
    "party": tables.PartyRule,
    "day": tables.DayRule,
    "ground": tables.GroundRule,
    "beacons": tables.BeaconRule,
    "blight": tables.BlightRule,
    "fight": tables.FightRule,
    "shaping": tables.ShapingRule,
    "score": tables.ScoreRule,
}
ENTRIES: dict[str, type[Table]] = {
    "difficulty": tables.DifficultyRule,
    "class": entries.ClassRule,
    "item": entries.ItemRule,
    "monster": entries.MonsterRule,
    "seed": entries.SeedRule,
    "event": entries.EventRule,
    "hint": entries.HintRule,
}
# In running order.
SYSTEMS = (
    StartSystem,
    DaySystem,
    MovementSystem,
    SightSystem,
    ThreatSystem,
    TokenSystem,
    CampSystem,
    HungerSystem,
    BurningSystem,
    PlantingSystem,
    BlightSystem,
    BeaconSystem,
    SiteSystem,
    RumorSystem,
    ChoiceSystem,
    FightSystem,
    SpawnSystem,
    MonsterSystem,
    StoresSystem,
    HealthSystem,
    EndingSystem,
    ChronicleSystem,
)


def build(app: App) -> None:
    app.declare(events, run_state)
    for name, table in TABLES.items():
        app.add_table(name, table)
    for name, entry in ENTRIES.items():
        app.add_entries(name, entry)
    app.add_keys("site", entries.SiteKeys)
    view_plugin.build(app)
    if app.mode == "expedition":
        app.add_resource(Fog())
        app.add_resource(run_state.Chronicle())
        app.add_resource(bots.PLAYTEST)
        for system in SYSTEMS:
            app.add_system(system())
