"""The data of Settlers, and the rules for where a player may build and at what price."""

from collections import Counter
from dataclasses import dataclass

import esper
from pydantic import Field

from components import Color, Command, Corner, Edge, Entry, HexPos, PropId, Table, TerrainId
from systems import resource, rules

# Players are numbered. The human is the first, and the computer plays all others.
HUMAN = 0


class SettlersRule(Table):
    """The table [settlers] of rules.toml, where each key is explained."""

    points: int = Field(8, ge=1)
    trade: int = Field(3, ge=1)
    throws: int = Field(3, ge=1)
    numbers: list[int] = Field([6, 8], min_length=1)
    colors: list[Color] = Field(["#3d8bff", "#f0483e"], min_length=2)
    free: list[str]


class Good(Entry):
    """A kind of goods, such as wood, with the terrain that yields it."""

    terrain: TerrainId
    prop: PropId


class Building(Entry):
    """A kind of building, such as a road or a house."""

    prop: PropId
    cost: dict[str, int]
    points: int = Field(0, description="Victory points, and the goods earned per hex. A kind with 0 is a road.")
    replaces: str | None = Field(None, description="The kind of building that this one upgrades.")

    @property
    def is_road(self) -> bool:
        """Returns whether this kind is built on edges. All other kinds are built on corners."""
        return not self.points


@dataclass
class Board:
    """A resource with each hex's dice number, each player's goods, and the buildings that each may still place free."""

    numbers: dict[HexPos, int]
    goods: list[Counter[str]]
    free: list[Counter[str]]


@dataclass(frozen=True)
class Owned:
    """A component for a building, whose entity also has an Edge or a Corner. `kind` names a [building.ID] table."""

    player: int
    kind: str


@dataclass(frozen=True)
class Build(Command):
    """The command to build a kind of building on an edge or a corner."""

    kind: str
    place: Edge | Corner


@dataclass(frozen=True)
class Roll(Command):
    """The command that ends the human's turn. The rivals then build, and the dice hand out goods."""


def buildings() -> dict[Edge | Corner, Owned]:
    """Returns every player's buildings, keyed by the hex edge or corner on which they stand."""
    roads = {edge: owned for _, (edge, owned) in esper.get_components(Edge, Owned)}
    houses = {corner: owned for _, (corner, owned) in esper.get_components(Corner, Owned)}
    return roads | houses


def points(player: int) -> int:
    """Returns a player's victory points."""
    kinds = rules().entries(Building)
    return sum(kinds[owned.kind].points for owned in buildings().values() if owned.player == player)


def places_for(player: int, kind: str) -> list[Edge | Corner]:
    """Returns the places on which a player may build this kind of building, whether or not they can pay."""
    rule = rules().entries(Building)[kind]
    board = resource(Board)
    taken = buildings()
    own = [place for place, owned in taken.items() if owned.player == player]
    if rule.replaces:
        return sorted(place for place in own if isinstance(place, Corner) and taken[place].kind == rule.replaces)

    # A player may build only from the hex corners that their own houses and roads touch.
    corners: set[Corner] = set()
    for place in own:
        corners.update(place.corners if isinstance(place, Edge) else [place])
    if rule.is_road:
        # A road cannot continue through a rival's house.
        open_corners = [corner for corner in corners if corner in own or corner not in taken]
        free_edges = {edge for corner in open_corners for edge in corner.edges if edge not in taken}
        return sorted(edge for edge in free_edges if any(pos in board.numbers for pos in edge.hexes))

    if board.free[player][kind]:
        # The free houses at the start of the game need no road.
        corners = {corner for pos in board.numbers for corner in pos.corners()}
    return sorted(corner for corner in corners if has_room(corner, taken))


def has_room(corner: Corner, taken: dict[Edge | Corner, Owned]) -> bool:
    """Returns whether a house fits on a hex corner. That corner and its three neighbouring corners must be empty."""
    return taken.keys().isdisjoint([corner, *corner.neighbors()])


def price(player: int, kind: str) -> Counter[str] | None:
    """Returns the goods that a player would pay for a building, or None if they cannot afford it.

    Each good that the player lacks is replaced by `trade` other goods, taken from the player's largest stocks.
    """
    board = resource(Board)
    if board.free[player][kind]:
        return Counter()
    goods = board.goods[player]
    cost = Counter(rules().entries(Building)[kind].cost)
    left_over = goods - cost
    traded_count = (cost - goods).total() * rules().table(SettlersRule).trade
    if traded_count > left_over.total():
        return None
    for _ in range(traded_count):
        most_plentiful = max(sorted(left_over), key=left_over.__getitem__)
        left_over[most_plentiful] -= 1
    return goods - left_over
