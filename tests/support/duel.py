"""A game of two factions with a fog each, in which a test can make anything happen through logged commands.

This file is the game's plugin too. Its displays are careless on purpose: they show every unit, and leave it to the
engine to hide those that the viewer cannot see.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import esper

from components import (
    Animate,
    Arrow,
    Badge,
    Bar,
    Command,
    FloatingText,
    Ghost,
    Health,
    HealthBar,
    HexPos,
    Home,
    Marker,
    Notice,
    Site,
    Sound,
    Start,
    Tint,
    Wash,
)
from components.actors import ActorRule, Explorer, Faction, Mover, Use
from systems import (
    add_tile,
    drawn_at,
    emit,
    end_turn,
    inbox,
    remove_tile,
    set_resource,
    set_state,
    set_terrain,
    tile_at,
    viewed_faction,
)
from systems.actors import actors_at, attempt, faction_of, hurt, move_to, moves_of, perform, reveal, spawn

CENTER = HexPos(0, 0)
BOARD = CENTER.spiral(6)
RED_START = HexPos(-3, 0)
BLUE_START = HexPos(5, 0)
RULES = """
mod = { modes = { duel = "Duel" }, replaces = ["change"] }
world.radius = 6
terrain.mesa = { color = "#c08050", height = 3, weight = 0, move_cost = 2 }
edge.bluff = { between = ["mesa", "grass"], color = "#402010", move_cost = 1 }
prop.trooper.pictures = ["knight.png", "scout.png", "ranger.png"]
animation.volley = { missile = "sword", sound = "threat", burst = "icon_gold", shake = true }
action.volley = { range = [1, 4], power = 1, each.wounds = 1, animation = "volley" }
trooper.scout = { prop = "trooper", health = 9, sight = 2, movement = 4, actions = ["volley"] }
change.blaze = { on = ["land"], beside = ["burning"], far_from = { burning = 0 }, set = "ash", text = "Ash falls." }
change.crumbling = { on = ["mesa"], to = "desert", text = "A mesa crumbles." }
"""
PLUGIN = """
from components import KnownLand
from tests.support import duel

def build(app):
    duel.build(app)
    {extra}
"""


class Trooper(ActorRule):
    """A unit of either faction."""


@dataclass(frozen=True)
class Deed:
    """One thing that happens on the hex `pos`. `other` and `word` are what some kinds of deed need besides."""

    kind: str
    pos: HexPos = CENTER
    other: HexPos = CENTER
    word: str = ""


@dataclass(frozen=True)
class Do(Command):
    deeds: tuple[Deed, ...]


def do(kind, pos=CENTER, other=CENTER, word=""):
    return Do((Deed(kind, pos, other, word),))


def write_duel(folder, extra="pass", rules=""):
    """Writes the game as a mod, and returns its path. `extra` is a line of `build(app)`, and `rules` is more TOML."""
    path = Path(folder, "duel")
    path.mkdir(exist_ok=True)
    (path / "rules.toml").write_text(RULES + rules)
    (path / "plugin.py").write_text(PLUGIN.format(extra=extra))
    return path


def build(app):
    from tests.support import duel

    app.declare(duel, prefix="duel ")
    app.add_entries("trooper", Trooper)
    app.add_system(DeedSystem())
    app.add_undo()
    app.add_overlay(careless_shapes)
    app.add_tooltip(lambda pos: f"Unit of {faction_of(actors_at()[pos])}" if pos in actors_at() else None)


def recruit(pos, faction):
    unit = spawn(Trooper, "scout", pos, Faction(faction), Explorer(), HealthBar())
    esper.component_for_entity(unit, Mover).points = 4


def flag_at(pos):
    flags = [entity for entity, (at, marker) in esper.get_components(HexPos, Marker) if at == pos and marker.landmark]
    return flags[0] if flags else None


class DeedSystem(esper.Processor):
    def process(self, dt):
        if inbox(Start):
            for pos in BOARD:
                add_tile(pos, "grass")
            recruit(RED_START, "red")
            recruit(BLUE_START, "blue")
            set_resource(Home(CENTER, 6))
        for command in inbox(Do):
            for deed in command.deeds:
                _change_units(deed)
                _change_land(deed)
                _announce(deed)


def _change_units(deed):
    unit = actors_at().get(deed.pos)
    flag = flag_at(deed.pos)
    match deed.kind:
        case "recruit" if unit is None:
            recruit(deed.pos, deed.word)
        case "move" if unit:
            move_to(unit, deed.other)
        case "hurt" if unit:
            hurt(unit, 1, "test")
        case "kill" if unit:
            hurt(unit, 99, "test")
        case "dismiss" if unit:
            esper.delete_entity(unit, immediate=True)
        case "shoot" if unit:
            use = attempt(unit, "volley", deed.other)
            if isinstance(use, Use):
                perform(use)
        case "flag" if flag:
            esper.add_component(flag, replace(esper.component_for_entity(flag, Marker), color=deed.word))
            esper.add_component(flag, Tint(deed.word))
        case "flag":
            esper.create_entity(deed.pos, Marker("trooper", deed.word, landmark=True), Tint(deed.word))
        case "raze" if flag:
            esper.delete_entity(flag)


def _change_land(deed):
    tile = tile_at(deed.pos)
    match deed.kind:
        case "terrain" if tile:
            set_terrain(deed.pos, deed.word)
        case "terrain":
            add_tile(deed.pos, deed.word)
        case "state" if tile:
            set_state([deed.pos], deed.word)
        case "douse":
            set_state([deed.pos], "burning", held=False)
        case "site" if tile:
            esper.add_component(tile, Site("village", deed.word))
        case "sink":
            remove_tile(deed.pos)
        case "reveal":
            reveal([deed.pos], deed.word or None)
        case "end turn":
            end_turn()


def _announce(deed):
    match deed.kind:
        case "shout":
            emit(Notice(f"A shout at {deed.pos}", place=deed.pos))
            emit(Sound(deed.word or "gain", place=deed.pos))
            emit(FloatingText(deed.pos, "Hey"))
            emit(Animate("harm", deed.pos))
        case "whisper":
            emit(Notice(f"For {deed.word} only", faction=deed.word))
            emit(Sound("twang", faction=deed.word))
        case "throw":
            emit(Animate("volley", deed.other, deed.pos))


def careless_shapes():
    for unit, (pos, health, faction) in sorted(esper.get_components(HexPos, Health, Faction)):
        yield Bar(pos, health.current / health.most)
        yield Badge(drawn_at(unit), str(health.current))
        if faction.id == viewed_faction():
            yield Wash(sorted(moves_of(unit)), "accent", 0.2)
        else:
            yield Ghost(unit, HexPos(0, 5))
            yield Arrow((drawn_at(unit), HexPos(0, 5)), "danger")
