"""Skirmish: a small wargame for two sides in fog. Villages pay for soldiers, and whoever takes the other's keep wins.

The engine runs the turns, the fog, the clicks, the walks and undo. docs/two-players.md explains those parts.
"""

from dataclasses import dataclass
from typing import Annotated

import esper
from pydantic import Field

from components import (
    Button,
    Color,
    Command,
    Ending,
    EndTurn,
    FloatingText,
    HealthBar,
    HexPos,
    Home,
    Icon,
    KnownLand,
    Label,
    Marker,
    RulesChanged,
    Side,
    SideTurnBegan,
    Site,
    Start,
    Table,
    Turn,
    TurnEnded,
    Widget,
    column,
    row,
)
from components.actors import ActorRule, Died, Explorer, Faction, Moved, Spent, UnitOrder, Vision
from components.rules import Word
from systems import (
    App,
    add_tile,
    can_undo,
    current_side,
    emit,
    inbox,
    key_button,
    resource,
    rules,
    selected_unit,
    set_resource,
    side_at_screen,
    side_entity,
    sides,
    site_at,
    stream,
    terrain_at,
    tile_at,
    words_at,
)
from systems.actors import (
    actors_seen_by,
    add_unit_orders,
    attacks_of,
    enemies_seen_by,
    expected_worth,
    moves_of,
    rule_of,
    spawn,
    units_of,
)

Coordinates = Annotated[list[int], Field(min_length=2, max_length=2)]


class BoardRule(Table):
    villages: list[Coordinates] = Field([])
    income: int = Field(1, ge=0)
    rounds: int = Field(20, ge=1)


class SideRule(Table):
    color: Color
    keep: Coordinates
    gold: int = Field(0, ge=0)


class Soldier(ActorRule):
    price: int = Field(5, ge=1)
    reach: int = Field(1, ge=1)
    damage: int = Field(2, ge=1)
    cover: dict[Word, int] = Field({})


@dataclass
class Purse:
    gold: int = 0


@dataclass(frozen=True)
class Flag:
    """A tag for the flag of a village or a keep. The flag's Faction, if it has one, is the owner."""


@dataclass(frozen=True)
class Recruit(Command):
    kind: str


def purse_of(side: Side) -> Purse:
    return esper.component_for_entity(side_entity(side.id), Purse)


def flags_of(side: Side) -> list[HexPos]:
    return [pos for _, (pos, owner, _) in sorted(esper.get_components(HexPos, Faction, Flag)) if owner.id == side.id]


def cover_at(unit: int, pos: HexPos) -> int:
    return max((cover for word, cover in rule_of(unit).cover.items() if word in words_at(pos)), default=0)


@dataclass
class SetupSystem(esper.Processor):
    """Reads Start and RulesChanged. Creates the sides, and a board that looks the same from both ends."""

    bots: dict[str, str]

    def process(self, dt: float) -> None:
        # A battle from a save of an early release has no sides until it gets today's rules.
        if inbox(Start, RulesChanged) and not sides():
            for name, rule in rules().entries(SideRule).items():
                esper.create_entity(Side(name, rule.color, self.bots.get(name)), Purse())
        if inbox(Start):
            set_resource(Home(HexPos(0, 0), rules().world.radius))
            for q, r in rules().table(BoardRule).villages:
                for pos in sorted({HexPos(q, r), HexPos(-q, -r)}):
                    place_site("village", pos)
            for side, rule in zip(sides(), rules().entries(SideRule).values(), strict=True):
                raise_flag(place_site("keep", HexPos(*rule.keep)), side)
                purse_of(side).gold = rule.gold
                enlist(side, next(iter(rules().entries(Soldier))))
            for pos in rules().world.hexes:
                if not tile_at(pos):
                    add_tile(pos, terrain_at(max(pos, -pos)))


def place_site(site: str, pos: HexPos) -> int:
    """Puts a village or a keep on a hex, and returns the entity of its flag."""
    esper.add_component(tile_at(pos) or add_tile(pos, "grass"), Site(site))
    return esper.create_entity(pos, Flag(), Marker("flag", landmark=True))


def raise_flag(flag: int, side: Side) -> None:
    """Gives a village or a keep to a side, which from then on sees the hexes around it."""
    for component in (Faction(side.id), Marker("flag", side.color, landmark=True), Explorer(), Vision(2)):
        esper.add_component(flag, component)


def enlist(side: Side, kind: str) -> None:
    """Puts a soldier on or near the side's keep. The soldier can act once a turn of that side begins."""
    keep = HexPos(*rules().entries(SideRule)[side.id].keep)
    marker = Marker(rules().entries(Soldier)[kind].prop or "", side.color, mirrored=keep.q > 0)
    spawn(Soldier, kind, keep, Faction(side.id), Explorer(), Spent(), marker, HealthBar(side.color))


class BattleSystem(esper.Processor):
    """Reads SideTurnBegan, Recruit, Moved, Died and TurnEnded. Pays, recruits and captures, and sets the Ending."""

    def process(self, dt: float) -> None:
        board = rules().table(BoardRule)
        if inbox(SideTurnBegan):
            for pos in flags_of(current_side()):
                purse_of(current_side()).gold += board.income
                emit(FloatingText(pos, f"+{board.income}", "accent"))
        for command in inbox(Recruit):
            soldier = rules().entries(Soldier).get(command.kind)
            if soldier and soldier.price <= purse_of(current_side()).gold:
                purse_of(current_side()).gold -= soldier.price
                enlist(current_side(), command.kind)
        for moved in inbox(Moved):
            capture(moved.pos, current_side())
        for died in inbox(Died):
            loser = esper.component_for_entity(died.entity, Faction).id
            if list(units_of(loser).values()) == [died.entity]:
                set_resource(Ending("won", f"The last {loser} soldier has fallen.", winner=current_side().id))
        if inbox(TurnEnded) and resource(Turn).number > board.rounds:
            set_resource(ending_on_time())


def capture(pos: HexPos, side: Side) -> None:
    """Hands any village or keep on a hex to the side that has stepped on it."""
    for flag, (flag_pos, _) in esper.get_components(HexPos, Flag):
        if flag_pos == pos and pos not in flags_of(side):
            raise_flag(flag, side)
            if site_at(pos) == "keep":
                set_resource(Ending("won", "The keep is taken.", winner=side.id))


def ending_on_time() -> Ending:
    strength = {side.id: (len(flags_of(side)), len(units_of(side.id))) for side in sides()}
    leaders = [side for side in strength if strength[side] == max(strength.values())]
    if len(leaders) > 1:
        return Ending("draw", "Time is up, and the sides are level.", headline="A draw")
    return Ending("won", "Time is up. Villages decide, and then soldiers.", winner=leaders[0])


def raider() -> Command:
    """The bot. It attacks if it can, and otherwise moves a soldier. Then it spends its gold, and ends the turn."""
    side = current_side()
    for pos, unit in units_of(side.id).items():
        attack = max(attacks_of(unit).values(), key=expected_worth, default=None)
        goal = attack.pos if attack else best_hex(unit, side)
        if goal != pos:
            return UnitOrder(unit, goal)
    kind, soldier = stream("recruit").choice(list(rules().entries(Soldier).items()))
    return Recruit(kind) if soldier.price <= purse_of(side).gold else EndTurn()


def best_hex(unit: int, side: Side) -> HexPos:
    """Returns the hex to which a soldier should walk: the keep if that is in danger, or else toward a flag or a foe."""
    prizes = {pos for _, (pos, _) in esper.get_components(HexPos, Flag)} - set(flags_of(side))
    enemies = enemies_seen_by(unit)
    moves = moves_of(unit)
    keep = HexPos(*rules().entries(SideRule)[side.id].keep)
    if keep in moves and any(keep.distance(enemy) <= rule_of(other).movement for enemy, other in enemies.items()):
        return keep

    def remoteness(pos: HexPos) -> float:
        to_enemies = [abs(pos.distance(enemy) - rule_of(unit).reach) + 0.5 for enemy in enemies]
        return min([*map(pos.distance, prizes), *to_enemies], default=0)

    return min(moves, key=lambda pos: (remoteness(pos), -cover_at(unit, pos), moves[pos], stream("tie").random()))


def treasury() -> Widget:
    """Returns the status lines of the person at the screen, who must not learn the other side's gold."""
    side = side_at_screen()
    board = rules().table(BoardRule)
    gold = purse_of(side).gold
    offers = []
    for kind, soldier in rules().entries(Soldier).items():
        content = row(Icon(soldier.prop, 30), Icon("icon_gold", 16), str(soldier.price), soldier.name or kind.title())
        facts = f"Health {soldier.health}, damage {soldier.damage}, reach {soldier.reach}, movement {soldier.movement}"
        offers.append(Button(content, Recruit(kind), side == current_side() and soldier.price <= gold, hint=facts))
    return column(
        Label(f"Round {min(resource(Turn).number, board.rounds)} of {board.rounds}", "quiet"),
        row(Icon("icon_gold"), f"{gold} gold, +{board.income * len(flags_of(side))} a turn"),
        *offers,
        Label("Villages pay gold. To win, take the enemy's keep or slay its army.", "quiet"),
        key_button("undo", "Undo", enabled=can_undo()),
    )


def cover_line(pos: HexPos) -> str | None:
    """Returns the tooltip's line about the cover of the soldier on a hex, or else of the selected one there."""
    unit = actors_seen_by(side_at_screen().id).get(pos) or selected_unit()
    return f"Cover {cover_at(unit, pos)}" if unit and cover_at(unit, pos) else None


def build(app: App) -> None:
    # Remove the base game and the editor, so that the mod plays the same whichever game mode was started.
    for plugin in ("expedition", "sandbox", "minimap"):
        app.remove_plugin(plugin)
    app.add_table("board", BoardRule)
    app.add_entries("side", SideRule)
    app.add_entries("soldier", Soldier)
    app.add_resource(KnownLand())
    app.add_system(SetupSystem({} if app.mode == "hotseat" else {"red": "raider"}))
    app.add_system(BattleSystem())
    add_unit_orders(app)
    # These are the zones of control: a soldier that steps next to an enemy must stop there.
    app.stop_moves_at(lambda unit: [pos for enemy in enemies_seen_by(unit) for pos in enemy.neighbors()])
    app.adjust_stat("armor", lambda unit, pos, armor: armor + cover_at(unit, pos))
    app.add_bot("raider", raider)
    app.add_undo()
    app.bind_key("end turn", "Space", "End the turn", command=EndTurn(), button="End turn")
    app.add_status(treasury)
    app.add_tooltip(cover_line, in_fog=True)
