"""The expedition's kinds of effect, such as `gold = 5`. They are added with `app.add_effect`, as a mod's are.

An effect's `worth` is the value that a bot puts on the effect, measured in gold coins.
The two effects that give seeds are in seeds.py.
"""

import esper
from pydantic import Field

from components import HexPos
from components.actors import Effect, Hit, Hunting
from components.expedition import (
    BeaconRule,
    Encounter,
    FightRule,
    Fooled,
    Guardian,
    Happened,
    ItemRule,
    Monster,
    MonsterRule,
    Party,
)
from components.expedition.events import FightBegan
from components.expedition.run_state import Engaged, Roused
from components.expedition.tables import Bonus, ItemId, MonsterId
from systems import emit, end_turn, is_known, mark_revealed, rules, site_at, try_resource
from systems.actors import LIFE_WORTH, health_worth, reveal, revive, signed, standing
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.encounters import item_to_give, visit_at
from systems.expedition.rules.queries import gain_focus, gear, here, heroes, max_focus, next_beacon, stores
from systems.expedition.rules.spawning import draw_monster_kind, spawn_monster
from systems.expedition.rules.veins import advance_veins, is_blighted

# The values that a bot puts on one gold, one Focus point, one item, and each hex of the radius of revealed land.
GOLD_WORTH = 0.8
FOCUS_WORTH = 2.2
_ITEM_WORTH = 11
_REVEAL_RADIUS_WORTH = 0.35
# A bot assumes that an effect which ends the day early wastes this fraction of a day.
_SHARE_OF_DAY_LOST = 0.7
# A bot expects a fight to bring loot worth this many gold coins, and to cost the party this much health.
_FIGHT_LOOT_WORTH = 3
_FIGHT_HEALTH_LOST = 7
# The effect `rumors` reveals only sites that are within this many hexes of the party.
_RUMOR_RADIUS = 16
# The effect `rumors` reveals the sites with the lowest (distance to the party + this weight * distance to the beacon).
_RUMOR_BEACON_WEIGHT = 1.7


class PartyEffect(Effect):
    """The base class of the effects that apply only to the party. Such an effect does nothing to a monster."""

    needs = Party


class SuppliesEffect(PartyEffect):
    """Gives or takes food."""

    supplies: Bonus = Field(0, description="The supplies that the party gains, or loses if this is negative.")

    def apply(self, target: int) -> None:
        stores().supplies = max(0, stores().supplies + self.supplies)

    def describe(self) -> str:
        return signed(self.supplies, "supplies")

    def worth(self, target: int, turn_worth: float) -> float:
        return supplies_worth(self.supplies)


def supplies_worth(change: int) -> float:
    """Returns the value that a bot puts on a change in the party's supplies, in coins."""
    supplies = stores().supplies
    return _stock_worth(max(0, supplies + change)) - _stock_worth(supplies)


def _stock_worth(supplies: int) -> float:
    """Returns the value that a bot puts on a stock of food. Each unit counts less as the stock grows, up to 24."""
    vital = min(supplies, 6)
    useful = min(max(supplies - 6, 0), 8)
    spare = min(max(supplies - 14, 0), 10)
    return 2.6 * vital + 1.3 * useful + 0.6 * spare


class GoldEffect(PartyEffect):
    """Gives or takes gold. A monster that takes gold keeps it as loot."""

    gold: Bonus = Field(0, description="The gold that the party gains, or loses if this is negative.")

    def inflict(self, hit: Hit) -> None:
        """Changes the party's gold. If a monster took the gold, it carries that gold until it is killed."""
        change = max(-stores().gold, self.gold * hit.times)
        stores().gold += change
        thief = esper.try_component(hit.source, Engaged) if hit.source and change < 0 else None
        if thief:
            thief.loot -= change

    def in_vain(self, target: int) -> str | None:
        return "There is no gold to take." if self.gold < 0 and not stores().gold else None

    def describe(self) -> str:
        return signed(self.gold, "gold")

    def worth(self, target: int, turn_worth: float) -> float:
        return max(self.gold, -stores().gold) * GOLD_WORTH


class ItemEffect(PartyEffect):
    """Gives the party an item: either one that is named, or one that the current site has on offer."""

    item: ItemId | None = Field(None, description="The party gains this item.")
    offer: int = Field(
        0,
        ge=0,
        le=3,
        description="The party gains the item with this number (1 to 3) among the random items that the site offers.",
    )

    def apply(self, target: int) -> None:
        item = item_to_give(self.item, self.offer)
        if item and item not in gear():
            gear().append(item)
            emit(Happened(f"New gear: {rules().entries(ItemRule).name_of(item)}."))

    def describe(self) -> str:
        item = item_to_give(self.item, self.offer)
        items = rules().entries(ItemRule)
        return f"{items.name_of(item)} ({items[item].text.rstrip('.')})" if item else ""

    def worth(self, target: int, turn_worth: float) -> float:
        item = item_to_give(self.item, self.offer)
        return 0 if item is None or item in gear() else _ITEM_WORTH

    def in_vain(self, target: int) -> str | None:
        return "You have it." if item_to_give(self.item, self.offer) in gear() else None


class FocusEffect(PartyEffect):
    """Gives or takes Focus, the points that the player can spend to improve a dice roll."""

    focus: Bonus = Field(0, description="The Focus that the party gains, or loses if this is negative.")

    def apply(self, target: int) -> None:
        gain_focus(self.focus)

    def describe(self) -> str:
        return signed(self.focus, "Focus")

    def worth(self, target: int, turn_worth: float) -> float:
        return min(self.focus, max_focus() - stores().focus) * FOCUS_WORTH

    def in_vain(self, target: int) -> str | None:
        return "Your Focus is full." if self.focus > 0 and stores().focus >= max_focus() else None


class BlightEffect(PartyEffect):
    """Delays all the veins of Blight by some nights, or moves them ahead."""

    blight: int = Field(
        0,
        ge=-20,
        le=20,
        description="The veins of Blight wait for this many nights. A negative number moves them ahead.",
    )

    def apply(self, target: int) -> None:
        advance_veins(-self.blight)

    def describe(self) -> str:
        verb = "wait" if self.blight > 0 else "gain"
        return f"the veins {verb} {pluralize(abs(self.blight), 'day')}"

    def worth(self, target: int, turn_worth: float) -> float:
        return turn_worth * self.blight


class RevealEffect(PartyEffect):
    """Lifts the fog round the party."""

    reveal: int = Field(0, ge=0, le=20, description="The land within this many hexes of the party becomes known.")

    def apply(self, target: int) -> None:
        reveal(set(here().spiral(self.reveal)))

    def describe(self) -> str:
        return f"see the land within {self.reveal}"

    def worth(self, target: int, turn_worth: float) -> float:
        return _REVEAL_RADIUS_WORTH * self.reveal


class RumorEffect(PartyEffect):
    """Lifts the fog from some unknown sites between the party and the beacon."""

    rumors: int = Field(0, ge=0, le=9, description="This many unknown sites on the way to the beacon are revealed.")

    def apply(self, target: int) -> None:
        start = here()
        goal = next_beacon() or start

        def detour(pos: HexPos) -> float:
            return start.distance(pos) + _RUMOR_BEACON_WEIGHT * pos.distance(goal)

        unknown_hexes = [pos for pos in start.spiral(_RUMOR_RADIUS) if not is_known(pos)]
        unknown_sites = [pos for pos in unknown_hexes if site_at(pos) and not is_blighted(pos)]
        revealed = sorted(unknown_sites, key=detour)[: self.rumors]
        names = [rules().site.name_of(site_at(pos) or "").lower() for pos in revealed]
        # Rumours that come to nothing lift no fog, yet they tell the player that the fog hides no site.
        mark_revealed("You have heard the rumours.")
        emit(Happened(f"Marked on the map: {', '.join(names)}." if revealed else "The rumours come to nothing."))
        reveal({near for pos in revealed for near in pos.spiral(1)})

    def describe(self) -> str:
        return f"{pluralize(self.rumors, 'site')} marked"

    def worth(self, target: int, turn_worth: float) -> float:
        return self.rumors


class ReviveEffect(PartyEffect):
    """Brings back one fallen hero."""

    revive: bool = Field(False, description="A fallen hero returns, with as much health as `beacons.heals` gives.")

    def apply(self, target: int) -> None:
        revive(target, rules().table(BeaconRule).heals)

    def describe(self) -> str:
        return "a fallen hero returns"

    def worth(self, target: int, turn_worth: float) -> float:
        return 0 if self.in_vain(target) else LIFE_WORTH

    def in_vain(self, target: int) -> str | None:
        return "Nobody has fallen." if standing(target) == heroes() else None


class DayEffect(PartyEffect):
    """Ends the day."""

    takes_day: bool = Field(False, description="The day ends at once.")

    def apply(self, target: int) -> None:
        end_turn()

    def describe(self) -> str:
        return "the day ends"

    def worth(self, target: int, turn_worth: float) -> float:
        return -_SHARE_OF_DAY_LOST * turn_worth


class FightEffect(PartyEffect):
    """Spawns a monster that hunts the party."""

    monster: MonsterId | None = Field(None, description="This monster appears beside the party.")
    ambush: bool = Field(False, description="A random monster that suits the land appears beside the party.")

    def apply(self, target: int) -> None:
        kind = self.monster or draw_monster_kind(here()) or draw_monster_kind(here(), anywhere=True)
        encounter = try_resource(Encounter)
        visit = visit_at(encounter.site) if encounter else None
        if not kind:
            # The rules define no monster that could appear, so the party gets the prize for winning without a fight.
            if visit and visit.chosen:
                visit.owed = visit.chosen[-1]
            return
        tags: list[object] = [Hunting(), Engaged()]
        if encounter and visit and visit.chosen:
            tags.append(Roused(encounter.site, visit.chosen[-1]))
        spawn_monster(kind, here(), *tags)
        emit(FightBegan(kind))
        news = f"{rules().entries(MonsterRule).name_of(kind)}: it is upon you!"
        emit(Happened(news))
        if encounter:
            encounter.report.append(news)

    def describe(self) -> str:
        foe = rules().entries(MonsterRule).name_of(self.monster).lower() if self.monster else "a monster of these parts"
        return f"you face {foe}"

    def worth(self, target: int, turn_worth: float) -> float:
        return _FIGHT_LOOT_WORTH - _FIGHT_HEALTH_LOST * health_worth(target)


class FoolEffect(Effect):
    """Makes a monster lose track of the party."""

    needs = Monster
    fool: bool = Field(
        False, description="The monster ignores the party for `fight.fooled_turns` days, unless it has fought already."
    )

    def inflict(self, hit: Hit) -> None:
        if not self.in_vain(hit.target):
            esper.add_component(hit.target, Fooled(rules().table(FightRule).fooled_turns))
            esper.try_remove_component(hit.target, Hunting)

    def describe(self) -> str:
        return f"it ignores you for {pluralize(rules().table(FightRule).fooled_turns, 'day')}"

    def worth(self, target: int, turn_worth: float) -> float:
        return -turn_worth

    def in_vain(self, target: int) -> str | None:
        if esper.has_component(target, Guardian):
            return "Nothing gets past a guardian."
        if esper.has_component(target, Engaged):
            return "It has your scent."
        return "It has lost you already." if esper.has_component(target, Fooled) else None


class LeaveEffect(Effect):
    """Removes a monster from the map, without loot."""

    needs = Monster
    leave: bool = Field(False, description="The monster leaves the map, unless it is a guardian.")

    def apply(self, target: int) -> None:
        if not self.in_vain(target):
            esper.delete_entity(target)

    def describe(self) -> str:
        return "it leaves"

    def worth(self, target: int, turn_worth: float) -> float:
        return -turn_worth

    def in_vain(self, target: int) -> str | None:
        return "A guardian never leaves." if esper.has_component(target, Guardian) else None
