"""The components from which actors are built, and the values that describe a combat move and its dice roll."""

from dataclasses import dataclass, field
from functools import lru_cache
from random import Random

from components.grid import HexPos
from components.messages import Beat, Command
from components.saving import saved_as


@saved_as("kind")
@dataclass(frozen=True)
class Kind:
    """A reference to an entry of the rules. `Kind("monster", "wolf")` means `[monster.wolf]`.

    As a component, it names the entry from which the actor was spawned. When the rules are reloaded, the actor's
    `Health.most`, `Mover` and `Vision` are updated from that entry.
    """

    table: str
    id: str = ""
    """The entry's id, or "" for a single table such as `[party]`."""


@saved_as("health")
@dataclass
class Health:
    """An actor's hit points. The actor is dead when `current` is 0, and at full health when it equals `most`."""

    current: int
    most: int


@saved_as("mover")
@dataclass
class Mover:
    """An actor's movement points. `refill(actor)` gives it the points for a turn, and `move_to` spends them."""

    speed: float
    """The movement points that the actor gets each turn, before modifiers."""
    costs: dict[str, float] = field(default_factory=dict)
    """Caps on the actor's movement cost, keyed by kind of ground. `{"mountain": 3}` opens mountains at a cost of 3."""
    points: float = 0
    """The movement points that are left in this turn."""
    rested: bool = True
    """True if the actor has not moved in this turn."""
    carried: float = 0
    """Movement points that effects at the end of this turn have added to the next turn. They may be negative."""
    move_costs: dict[str, float | None] = field(default_factory=dict)
    """The actor's own costs, keyed by kind of ground, which replace the terrain's. None closes that ground."""


@saved_as("unit_order")
@dataclass(frozen=True)
class UnitOrder(Command):
    """The command that has `unit` attack the enemy on `pos`, or else walk there. It needs `add_unit_orders`."""

    unit: int
    pos: HexPos


@saved_as("walk_goes_on")
@dataclass(frozen=True)
class WalkGoesOn(Beat):
    """The beat that continues a `walk`. The actor `entity` has just stepped on `pos`, and has `ahead` still to go."""

    entity: int
    pos: HexPos
    ahead: tuple[HexPos, ...]
    enemies_seen: tuple[int, ...]
    """The enemies that the actor's side saw before that step."""


@saved_as("vision")
@dataclass(frozen=True)
class Vision:
    """An actor's sight radius in hexes, before modifiers. `sight_of(actor)` gives the radius with the modifiers."""

    radius: int


@saved_as("explorer")
@dataclass(frozen=True)
class Explorer:
    """A tag for an actor whose `Vision` lifts the `Fog` of its faction, or else the game's one shared `Fog`."""


@saved_as("faction")
@dataclass(frozen=True)
class Faction:
    """The side that an actor is on. `id` is any name, such as "blue", and actors of different factions are enemies."""

    id: str


@saved_as("member_of")
@dataclass(frozen=True)
class MemberOf:
    """Makes an actor a member of the entity `group`, as a hero is of the party. A member stands on the group's hex.

    While a member is alive, the bonuses in its rule entry, such as `sight = 1` in a hero's class, count for the whole
    group. A member that dies is not deleted, so it can be revived.
    """

    group: int


@saved_as("inventory")
@dataclass
class Inventory:
    """The items that an actor carries.

    The bonuses of each item, such as `sight = 1`, are added to the actor's stats.
    """

    items: list[str] = field(default_factory=list)
    """The ids of entries in the rule table `table`."""
    table: str = "item"
    """The name of the rule table that defines the items. A game of your own must declare it with `app.add_entries`."""


@saved_as("traits")
@dataclass
class Traits:
    """An actor's permanent bonuses. `kinds` names rule entries whose values, such as `sight = 1`, add to its stats."""

    kinds: list[Kind] = field(default_factory=list)


@saved_as("conditions")
@dataclass
class Conditions:
    """An actor's status conditions, such as a fever.

    Each condition's bonuses and penalties add to the actor's stats.
    """

    turns_left: dict[str, int] = field(default_factory=dict)
    """How many more turns each status condition lasts, keyed by the id of its `[condition.ID]` table."""


@saved_as("spent")
@dataclass(frozen=True)
class Spent:
    """A tag for an actor that has made its combat move in this turn. `refill` removes the tag."""


@saved_as("hunting")
@dataclass(frozen=True)
class Hunting:
    """A tag for an actor that is chasing someone, such as a monster that has seen the party."""


@saved_as("roll")
@dataclass(frozen=True)
class Roll:
    """The result of rolling a `Check`."""

    who: str
    """The name of the actor that rolled, for the player to read."""
    slots: tuple[bool, ...]
    """For each dice slot of the check, whether it passed."""
    sure: int = 0
    """How many dice slots, counted from the first, passed for certain because the player spent Focus on them."""


@saved_as("check")
@dataclass(frozen=True)
class Check:
    """A skill check, made of dice slots that each pass or fail by chance. It succeeds if at least `need` slots pass.

    The methods take `focus`, the number of slots that the player pays to pass for certain. The odds that are shown
    and the roll that is made both come from this class, so they always agree.
    """

    who: str
    """The name of the actor that rolls, for the player to read."""
    chances: tuple[float, ...]
    """Each dice slot's chance to pass, from 0 to 1."""
    need: int
    skill: str | None = None
    """The name of the stat, such as "might", from which the dice slots' chances come."""
    rollers: tuple[int, ...] = ()
    """The entities whose skill is being tested."""

    def with_focus(self, focus: int) -> tuple[float, ...]:
        """Returns the dice slots' chances, sorted from the lowest up, with the lowest `focus` of them raised to 1."""
        return tuple(1.0 if index < focus else chance for index, chance in enumerate(sorted(self.chances)))

    def spread(self, focus: int = 0) -> list[float]:
        """Returns a list whose item n is the chance that exactly n dice slots pass.

        >>> Check("", (0.5, 0.5), 1).spread(), Check("", (0.5, 0.5), 1).spread(focus=1)
        ([0.25, 0.5, 0.25], [0.0, 0.5, 0.5])
        """
        return list(_pass_distribution(self.with_focus(focus)))

    def odds(self, focus: int = 0) -> float:
        """Returns the chance that the check succeeds."""
        # A certain success must be exactly 1, which a sum of floats may miss.
        if self.with_focus(focus).count(1.0) >= self.need:
            return 1.0
        return sum(self.spread(focus)[self.need :])

    def useful_focus(self, focus: int) -> int:
        """Returns how many of `focus` points are worth spending.

        Each point makes one dice slot pass, so any points beyond `need` would be wasted.
        """
        return max(0, min(focus, self.need, len(self.chances)))

    def roll(self, rng: Random, focus: int = 0) -> Roll:
        """Rolls every dice slot with numbers from `rng`, and returns the result."""
        # A slot that is sure to pass still draws a random number, so that spending Focus does not change the numbers
        # that the other slots get.
        return Roll(self.who, tuple(rng.random() < chance for chance in self.with_focus(focus)), focus)


@lru_cache(maxsize=512)
def _pass_distribution(chances: tuple[float, ...]) -> tuple[float, ...]:
    """Returns a tuple whose item n is the chance that exactly n of the dice slots with these chances pass."""
    distribution = [1.0]
    for chance in chances:
        # After adding a dice slot, there are n passes if there were n and it fails, or n - 1 and it passes.
        pairs = zip([*distribution, 0], [0, *distribution], strict=True)
        distribution = [same * (1 - chance) + one_fewer * chance for same, one_fewer in pairs]
    return tuple(distribution)


@saved_as("use")
@dataclass(frozen=True)
class Use:
    """One combat move that an actor could make against one target, with its odds worked out.

    `uses_of` and `attempt` return these, and `perform` carries one out.
    """

    actor: int
    action: str
    """The id of an `[action.ID]` table."""
    target: int
    """The entity that is aimed at. For an action that aims at a hex, it is the tile."""
    origin: HexPos
    """The hex from which the actor makes the combat move. For a charge, it is the hex to which the actor first runs."""
    pos: HexPos
    """The hex of the target."""
    check: Check | None = None
    """The dice check that decides whether the combat move succeeds, or None if the move needs no roll."""
    taken: tuple[HexPos, ...] = ()
    """The hexes on which all other actors stand."""
    power: int = 0
    """For a combat move that needs no roll: how many times the effects in the action's key `each` apply."""
