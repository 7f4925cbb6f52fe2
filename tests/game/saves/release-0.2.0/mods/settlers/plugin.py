"""Settlers: a game on edges and corners. Houses earn goods from their three hexes, and roads lead to new places."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import esper
from pydantic import Field

from components import Back, Color, Command, Ending, Entry, Home, Marker, Menu, Open, PropId, Start, Table, TerrainId
from components.grid import Corner, Edge, HexPos
from systems import App, emit, has_resource, inbox, request_tiles, resource, rules, set_resource, stream, terrain_at
from systems.actors import end_turn

# isort: split
from components import FloatingText, Icon, Label, Meter, Panel, Shape, Sound, Tag, Wash, button, column, row


class Contest(Table):
    points: int = Field(8, ge=1)
    trade: int = Field(3, ge=1)
    throws: int = Field(3, ge=1)
    numbers: list[int] = Field([6, 8], min_length=1)
    colors: list[Color] = Field(["#3d8bff", "#f0483e"], min_length=2)
    free: list[str]


class Good(Entry):
    terrain: TerrainId
    prop: PropId


class Building(Entry):
    prop: PropId
    cost: dict[str, int]
    points: int = 0  # and so many goods from each of its hexes. With none, it lies on an edge
    replaces: str | None = None


@dataclass
class Board:
    numbers: dict[HexPos, int]
    goods: list[Counter[str]]  # each player's, and the first is you
    free: list[Counter[str]]


@dataclass(frozen=True)
class Owned:
    player: int
    kind: str


@dataclass(frozen=True)
class Build(Command):
    kind: str
    place: Edge | Corner


@dataclass(frozen=True)
class Roll(Command):
    pass


def built() -> dict[Edge | Corner, Owned]:
    roads: dict[Edge | Corner, Owned] = dict(parts for _, parts in esper.get_components(Edge, Owned))
    return roads | dict(parts for _, parts in esper.get_components(Corner, Owned))


def places_for(player: int, kind: str) -> list[Edge | Corner]:
    rule, taken, board = rules().entries(Building)[kind], built(), resource(Board)
    own = [place for place, owned in taken.items() if owned.player == player]
    if rule.replaces:
        return sorted(place for place in own if isinstance(place, Corner) and taken[place].kind == rule.replaces)
    ends = {end for place in own for end in (place.corners if isinstance(place, Edge) else [place])}
    if not rule.points:
        edges = {edge for end in ends if end in own or end not in taken for edge in end.edges if edge not in taken}
        return sorted(edge for edge in edges if board.numbers.keys() & edge.hexes)
    if board.free[player][kind]:
        ends = {corner for pos in board.numbers for corner in pos.corners()}
    return sorted(end for end in ends if taken.keys().isdisjoint([end, *end.neighbors()]))


def price(player: int, kind: str) -> Counter[str] | None:
    """What it would pay, if it can. For each good that it lacks, it gives several of those that it has most of."""
    goods, cost = resource(Board).goods[player], Counter(rules().entries(Building)[kind].cost)
    if resource(Board).free[player][kind]:
        return Counter()
    spare = goods - cost
    for _ in range((cost - goods).total() * rules().table(Contest).trade):
        spare[max(sorted(spare), key=spare.__getitem__, default="")] -= 1
    return goods - spare if min(spare.values(), default=0) >= 0 else None


def points(player: int) -> int:
    return sum(rules().entries(Building)[owned.kind].points for owned in built().values() if owned.player == player)


def best_build(player: int = 0) -> Build | None:
    """The rival's mind, and the bot's: the most points on the richest hexes, and roads only when it needs room."""
    kinds, numbers, taken = rules().entries(Building), resource(Board).numbers, built()

    def worth(place: Edge | Corner) -> float:
        if isinstance(place, Edge):
            return max(worth(end) / (9 if taken.keys() & {end, *end.neighbors()} else 1) for end in place.corners)
        return sum(6 - abs(7 - numbers[pos]) for pos in place.hexes if pos in numbers)

    builds = [Build(kind, place) for kind in kinds for place in places_for(player, kind)]
    has_room = any(kinds[each.kind].points == 1 for each in builds)
    wanted = [each for each in builds if price(player, each.kind) is not None]
    wanted = [each for each in wanted if kinds[each.kind].points or not has_room]
    return max(wanted, key=lambda each: (kinds[each.kind].points, worth(each.place)), default=None)


def construct(player: int, order: Build) -> None:
    board, contest, cost = resource(Board), rules().table(Contest), price(player, order.kind)
    if cost is None or order.place not in places_for(player, order.kind) or has_resource(Ending):
        return
    board.goods[player] -= cost
    board.free[player] -= Counter([order.kind])
    old = next((entity for entity, place in esper.get_component(Corner) if place == order.place), None)
    entity = old or esper.create_entity(order.place)
    esper.add_component(entity, Owned(player, order.kind))
    esper.add_component(entity, Marker(rules().entries(Building)[order.kind].prop, contest.colors[player]))
    emit(Sound("hammer"))
    if points(player) >= contest.points:
        set_resource(Ending("rival", "A rival has the isle.") if player else Ending("won", "The isle is yours."))


class SettlingSystem(esper.Processor):
    """Reads Start, Build and Roll, on which the rivals build too. Writes the Board, buildings and the Ending."""

    def process(self, dt: float) -> None:
        contest, goods = rules().table(Contest), {good.terrain: key for key, good in rules().entries(Good).items()}
        if inbox(Start):
            request_tiles(hexes := rules().world.hexes)
            set_resource(Home(HexPos(0, 0), rules().world.radius))
            fields = [pos for pos in hexes if terrain_at(pos) in goods]
            numbers = stream("numbers").sample((contest.numbers * len(fields))[: len(fields)], len(fields))
            stocks = ([Counter(items) for _ in contest.colors] for items in ([], contest.free))
            set_resource(Board(dict(zip(fields, numbers, strict=True)), *stocks))
            if first := best_build(1):
                construct(1, first)
        for order in inbox(Build):
            construct(0, order)
        if inbox(Roll):
            board, dice = resource(Board), stream("dice")
            rolls = [dice.randint(1, 6) + dice.randint(1, 6) for _ in range(contest.throws)]
            for player in range(1, len(board.goods)):
                while not has_resource(Ending) and (best := best_build(player)):
                    construct(player, best)
            emit(FloatingText(HexPos(0, 0), f"The dice show {', '.join(map(str, rolls))}", "accent"))
            for _, (corner, owned) in sorted(esper.get_components(Corner, Owned)):
                for pos in (pos for roll in rolls for pos in corner.hexes if board.numbers.get(pos) == roll):
                    good, count = goods.get(terrain_at(pos), ""), rules().entries(Building)[owned.kind].points
                    board.goods[owned.player][good] += count
                    emit(FloatingText(corner, f"+{count} {good}", "danger" if owned.player else "good"))
            end_turn()


def menu() -> Panel:
    place, kinds, lines = resource(Menu).subject, rules().entries(Building), []
    for kind in (kind for kind, rule in kinds.items() if bool(rule.points) == isinstance(place, Corner)):
        paid, allowed = price(0, kind), place in places_for(0, kind)
        cost = ", ".join(f"{count} {good}" for good, count in (kinds[kind].cost if paid is None else paid).items())
        text = f"{kinds.name_of(kind)}: {cost or 'free' if allowed else 'not here'}"
        action = (Build(kind, place), Back())
        lines.append(row(Icon(kinds[kind].prop, 36), button(text, action, enabled=allowed and paid is not None)))
    return Panel(column(*lines, button("Back", Back(), "Escape")), "center", 300, filled=True, beside=place)


def marks() -> Iterator[Shape]:
    yield from (Tag(pos, str(number)) for pos, number in resource(Board).numbers.items())
    for kind in (kind for kind in rules().entries(Building) if price(0, kind) is not None):
        yield Wash(places_for(0, kind), "hover", 0.55)


def standing() -> Panel:
    you, contest, goods = resource(Board).goods[0], rules().table(Contest), rules().entries(Good)
    meters = (row(Meter(points(n), contest.points, hue, 150), str(points(n))) for n, hue in enumerate(contest.colors))
    stock = (row(Icon(goods[good].prop), f"{you[good]} {good}") for good in goods)
    how = Label(f"Click a lit edge or corner. Any {contest.trade} goods stand in for one that you lack.", "quiet")
    return Panel(column(Label(f"First to {contest.points} points", "title"), *meters, *stock, how), "top-left", 230)


def build(app: App) -> None:
    app.add_table("settlers", Contest)
    app.add_entries("good", Good)
    app.add_entries("building", Building)
    if app.mode != "settlers":
        return
    app.remove_plugin("minimap")
    app.remove_plugin("tile facts")
    app.add_system(SettlingSystem())
    app.bind_key("build", "Click", "Build there", on_edge=(opens := partial(Open, "build")), on_corner=opens)
    app.bind_key("roll", "Space", "End the turn, and roll", command=Roll(), button="Roll")
    app.add_page("build", menu)
    app.add_overlay(marks)
    app.add_panel(standing)
    app.add_bot("builder", lambda: best_build() or Roll())
