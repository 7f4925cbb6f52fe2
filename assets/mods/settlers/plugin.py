"""Settlers: a game on hex edges and corners. Houses earn goods from their three hexes, and roads reach new corners.

This file runs the turns and the rivals. board.py has the data and the building rules, and view.py has the panels.
"""

from collections import Counter
from functools import partial
from itertools import cycle, islice

import esper

from components import Corner, Edge, Ending, FloatingText, HexPos, Home, Marker, Open, Sound, Start
from systems import (
    App,
    emit,
    end_turn,
    has_resource,
    inbox,
    request_tiles,
    resource,
    rules,
    set_resource,
    stream,
    terrain_at,
)

from .board import (
    HUMAN,
    Board,
    Build,
    Building,
    Good,
    Owned,
    Roll,
    SettlersRule,
    buildings,
    has_room,
    places_for,
    points,
    price,
)
from .view import board_marks, build_menu, score_panel

FIRST_RIVAL = 1
# When the computer rates a road, the value of an end with no room for a house is divided by this number.
CROWDED_PENALTY = 9


class SettlingSystem(esper.Processor):
    """Reads Start, Build and Roll. Writes the Board, the buildings of all players, and the Ending."""

    def process(self, dt: float) -> None:
        if inbox(Start):
            set_up_board()
            first_house = best_build(FIRST_RIVAL)
            if first_house:
                construct(FIRST_RIVAL, first_house)
        for order in inbox(Build):
            construct(HUMAN, order)
        if inbox(Roll):
            for rival in range(FIRST_RIVAL, len(resource(Board).goods)):
                play_rival_turn(rival)
            roll_for_goods()
            end_turn()


def goods_by_terrain() -> dict[str, str]:
    return {good.terrain: name for name, good in rules().entries(Good).items()}


def set_up_board() -> None:
    """Grows the island, and deals a dice number to each hex whose terrain yields goods."""
    rule = rules().table(SettlersRule)
    world = rules().world
    request_tiles(world.hexes)
    set_resource(Home(HexPos(0, 0), world.radius))
    fields = [pos for pos in world.hexes if terrain_at(pos) in goods_by_terrain()]
    numbers = list(islice(cycle(rule.numbers), len(fields)))
    shuffled = stream("numbers").sample(numbers, len(numbers))
    board = Board(
        numbers=dict(zip(fields, shuffled, strict=True)),
        goods=[Counter() for _ in rule.colors],
        free=[Counter(rule.free) for _ in rule.colors],
    )
    set_resource(board)


def construct(player: int, order: Build) -> None:
    """Builds for a player if the place is allowed and they can pay. Ends the game if that gives them enough points."""
    cost = price(player, order.kind)
    if cost is None or order.place not in places_for(player, order.kind) or has_resource(Ending):
        return
    board = resource(Board)
    board.goods[player] -= cost
    board.free[player] -= Counter([order.kind])

    # An upgrade reuses the entity of the building that it replaces.
    entities: dict[Edge | Corner, int] = {corner: entity for entity, corner in esper.get_component(Corner)}
    entity = entities[order.place] if order.place in entities else esper.create_entity(order.place)
    rule = rules().table(SettlersRule)
    esper.add_component(entity, Owned(player, order.kind))
    esper.add_component(entity, Marker(rules().entries(Building)[order.kind].prop, rule.colors[player]))
    emit(Sound("hammer"))
    if points(player) >= rule.points:
        ending = Ending("won", "The isle is yours.") if player == HUMAN else Ending("rival", "A rival has the isle.")
        set_resource(ending)


def roll_for_goods() -> None:
    """Throws two dice several times. Each hex whose number comes up pays its goods to the houses on its corners."""
    board = resource(Board)
    dice = stream("dice")
    rolls = [dice.randint(1, 6) + dice.randint(1, 6) for _ in range(rules().table(SettlersRule).throws)]
    emit(FloatingText(HexPos(0, 0), f"The dice show {', '.join(map(str, rolls))}", "accent"))
    for _, (corner, owned) in sorted(esper.get_components(Corner, Owned)):
        paying_hexes = [pos for roll in rolls for pos in corner.hexes if board.numbers.get(pos) == roll]
        for pos in paying_hexes:
            good = goods_by_terrain().get(terrain_at(pos), "")
            count = rules().entries(Building)[owned.kind].points
            board.goods[owned.player][good] += count
            emit(FloatingText(corner, f"+{count} {good}", "good" if owned.player == HUMAN else "danger"))


def play_rival_turn(rival: int) -> None:
    while not has_resource(Ending) and (order := best_build(rival)):
        construct(rival, order)


def best_build(player: int = HUMAN) -> Build | None:
    """Returns the Build command that the computer would choose for a player now, or None if it would rather wait.

    The computer prefers the most points, then the richest hexes. It builds roads only if there is nowhere for a house.
    """
    kinds = rules().entries(Building)
    options = [Build(kind, place) for kind in kinds for place in places_for(player, kind)]
    can_place_house = any(kinds[option.kind].points == 1 for option in options)
    if can_place_house:
        options = [option for option in options if not kinds[option.kind].is_road]
    affordable = [option for option in options if price(player, option.kind) is not None]
    taken = buildings()
    return max(affordable, key=lambda option: (kinds[option.kind].points, richness(option.place, taken)), default=None)


def richness(place: Edge | Corner, taken: dict[Edge | Corner, Owned]) -> float:
    """Returns the goods that a house on a hex corner would earn in 36 dice throws. An edge counts as its better end."""
    if isinstance(place, Edge):
        return max(richness(end, taken) / (1 if has_room(end, taken) else CROWDED_PENALTY) for end in place.corners)
    numbers = resource(Board).numbers
    # Two dice can total 7 in six ways, 6 or 8 in five ways, and so on.
    return sum(6 - abs(7 - numbers[pos]) for pos in place.hexes if pos in numbers)


def build(app: App) -> None:
    app.add_table("settlers", SettlersRule)
    app.add_entries("good", Good)
    app.add_entries("building", Building)
    if app.mode != "settlers":
        return
    app.remove_plugin("minimap")
    app.remove_plugin("tile facts")
    app.add_system(SettlingSystem())
    # A click on a hex edge or corner opens the menu page "build", which reads that place from `Menu.subject`.
    open_menu = partial(Open, "build")
    app.bind_key("build", "Click", "Build there", on_edge=open_menu, on_corner=open_menu)
    app.bind_key("roll", "Space", "End the turn, and roll", command=Roll(), button="Roll")
    app.add_undo()
    app.add_page("build", build_menu)
    app.add_overlay(board_marks)
    app.add_panel(score_panel)
    app.add_bot("builder", lambda: best_build() or Roll())
