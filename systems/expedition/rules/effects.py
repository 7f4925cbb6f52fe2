"""The expedition's own effects, most of which only a party can take. They come in by the same door as a mod's."""

from typing import Annotated

import esper
from pydantic import Field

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
    SeedRule,
)
from components.expedition.events import FightBegan
from components.expedition.run_state import Engaged, Roused
from components.expedition.tables import Bonus, ItemId, SeedId
from components.rules import name_in
from systems import draw_weighted, emit, end_turn, is_known, rules, site_at, stream, try_resource
from systems.actors import (
    LIFE_WORTH,
    ConditionEffect,
    CureEffect,
    HealthEffect,
    MovementEffect,
    PushEffect,
    RetreatEffect,
    WoundEffect,
    health_worth,
    reveal,
    revive,
    signed,
    standing,
)
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.encounters import item_in, visit_at
from systems.expedition.rules.queries import gain_focus, gear, here, heroes, max_focus, next_beacon, stores
from systems.expedition.rules.seeds import can_grow, give_seed, seed_weights
from systems.expedition.rules.spawning import native_kind, spawn_monster
from systems.expedition.rules.veins import advance_veins, is_blighted
from systems.land import LandEffect

# What a bot would pay for each, in coins.
GOLD_WORTH, FOCUS_WORTH, SEED_WORTH, _ITEM_WORTH = 0.8, 2.2, 7, 11
_RUMOR_REACH = 16


class PartyEffect(Effect):
    needs = Party


class SuppliesEffect(PartyEffect):
    supplies: Bonus = Field(0, description="Gained.")

    def apply(self, target: int) -> None:
        stores().supplies = max(0, stores().supplies + self.supplies)

    def describe(self) -> str:
        return signed(self.supplies, "supplies")

    def worth(self, target: int, turn_worth: float) -> float:
        return supplies_worth(self.supplies)


def supplies_worth(change: int) -> float:
    def of(amount: int) -> float:
        return 2.6 * min(amount, 6) + 1.3 * min(max(amount - 6, 0), 8) + 0.6 * min(max(amount - 14, 0), 10)

    return of(max(0, stores().supplies + change)) - of(stores().supplies)


class GoldEffect(PartyEffect):
    gold: Bonus = Field(0, description="Gained.")

    def inflict(self, hit: Hit) -> None:
        change = max(-stores().gold, self.gold * hit.times)
        stores().gold += change
        if hit.source and change < 0 and (thief := esper.try_component(hit.source, Engaged)):
            thief.loot -= change

    def in_vain(self, target: int) -> str | None:
        return "There is no gold to take." if self.gold < 0 and not stores().gold else None

    def describe(self) -> str:
        return signed(self.gold, "gold")

    def worth(self, target: int, turn_worth: float) -> float:
        return max(self.gold, -stores().gold) * GOLD_WORTH


class ItemEffect(PartyEffect):
    item: ItemId | None = Field(None, description="This item.")
    offer: int = Field(0, ge=0, le=3, description="The first, second or third item on offer here, drawn by weight.")

    def apply(self, target: int) -> None:
        if (item := item_in(self.item, self.offer)) and item not in gear():
            gear().append(item)
            emit(Happened(f"New gear: {rules().entries(ItemRule).name_of(item)}."))

    def describe(self) -> str:
        item, items = item_in(self.item, self.offer), rules().entries(ItemRule)
        return f"{items.name_of(item)} ({items[item].text.rstrip('.')})" if item else ""

    def worth(self, target: int, turn_worth: float) -> float:
        return _ITEM_WORTH * (item_in(self.item, self.offer) not in (None, *gear()))

    def in_vain(self, target: int) -> str | None:
        return "You have it." if item_in(self.item, self.offer) in gear() else None


class SeedEffect(PartyEffect):
    seed: SeedId | None = Field(None, description="This seed.")

    def apply(self, target: int) -> None:
        give_seed(self.seed or "")

    def describe(self) -> str:
        seeds = rules().entries(SeedRule)
        return f"a seed: {seeds.name_of(self.seed or '')}"

    def worth(self, target: int, turn_worth: float) -> float:
        return 0 if self.in_vain(target) else SEED_WORTH

    def in_vain(self, target: int) -> str | None:
        return None if can_grow(self.seed or "") else "It cannot grow in this world."


class RandomSeedEffect(PartyEffect):
    seeds: int = Field(0, ge=0, le=3, description="So many seeds, of random kinds.")

    def apply(self, target: int) -> None:
        for seed in draw_weighted(stream("seeds"), seed_weights(), self.seeds):
            give_seed(seed)
            emit(Happened(f"New seed: {rules().entries(SeedRule).name_of(seed)}."))

    def describe(self) -> str:
        return f"{self.seeds} seeds" if self.seeds > 1 else "a seed"

    def worth(self, target: int, turn_worth: float) -> float:
        return 0 if self.in_vain(target) else SEED_WORTH * self.seeds

    def in_vain(self, target: int) -> str | None:
        return None if seed_weights() else "No seed grows in this world."


class FocusEffect(PartyEffect):
    focus: Bonus = Field(0, description="Gained.")

    def apply(self, target: int) -> None:
        gain_focus(self.focus)

    def describe(self) -> str:
        return signed(self.focus, "Focus")

    def worth(self, target: int, turn_worth: float) -> float:
        return min(self.focus, max_focus() - stores().focus) * FOCUS_WORTH

    def in_vain(self, target: int) -> str | None:
        return "Your Focus is full." if self.focus > 0 and stores().focus >= max_focus() else None


class BlightEffect(PartyEffect):
    blight: int = Field(0, ge=-20, le=20, description="Nights for which the veins wait or, below 0, leap ahead.")

    def apply(self, target: int) -> None:
        advance_veins(-self.blight)

    def describe(self) -> str:
        return f"the veins {'wait' if self.blight > 0 else 'gain'} {pluralize(abs(self.blight), 'day')}"

    def worth(self, target: int, turn_worth: float) -> float:
        return turn_worth * self.blight


class RevealEffect(PartyEffect):
    reveal: int = Field(0, ge=0, le=20, description="The land within this many hexes becomes known.")

    def apply(self, target: int) -> None:
        reveal(set(here().spiral(self.reveal)))

    def describe(self) -> str:
        return f"see the land within {self.reveal}"

    def worth(self, target: int, turn_worth: float) -> float:
        return 0.35 * self.reveal


class RumorEffect(PartyEffect):
    rumors: int = Field(0, ge=0, le=9, description="This many unknown sites on the way ahead are marked.")

    def apply(self, target: int) -> None:
        start, goal = here(), next_beacon() or here()
        unknown = [
            pos for pos in start.spiral(_RUMOR_REACH) if not is_known(pos) and site_at(pos) and not is_blighted(pos)
        ]
        told = sorted(unknown, key=lambda pos: start.distance(pos) + 1.7 * pos.distance(goal))[: self.rumors]
        names = [rules().site.name_of(site_at(pos) or "").lower() for pos in told]
        emit(Happened(f"Marked on the map: {', '.join(names)}." if told else "The rumours come to nothing."))
        reveal({near for pos in told for near in pos.spiral(1)})

    def describe(self) -> str:
        return f"{pluralize(self.rumors, 'site')} marked"

    def worth(self, target: int, turn_worth: float) -> float:
        return self.rumors


class ReviveEffect(PartyEffect):
    revive: bool = Field(False, description="A fallen hero returns, with the health of `beacons.heals`.")

    def apply(self, target: int) -> None:
        revive(target, rules().table(BeaconRule).heals)

    def describe(self) -> str:
        return "a fallen hero returns"

    def worth(self, target: int, turn_worth: float) -> float:
        return 0 if self.in_vain(target) else LIFE_WORTH

    def in_vain(self, target: int) -> str | None:
        return "Nobody has fallen." if standing(target) == heroes() else None


class DayEffect(PartyEffect):
    takes_day: bool = Field(False, description="The turn ends.")

    def apply(self, target: int) -> None:
        end_turn()

    def describe(self) -> str:
        return "the day ends"

    def worth(self, target: int, turn_worth: float) -> float:
        return -0.7 * turn_worth


class FightEffect(PartyEffect):
    monster: Annotated[str, name_in("monster")] | None = Field(
        None, description="This monster appears beside the party."
    )
    ambush: bool = Field(False, description="A monster of these parts does.")

    def apply(self, target: int) -> None:
        kind = self.monster or native_kind(here()) or native_kind(here(), anywhere=True)
        encounter = try_resource(Encounter)
        visit = encounter and visit_at(encounter.site)
        stakes = [Roused(encounter.site, visit.chosen[-1])] if encounter and visit and visit.chosen else []
        if kind:
            spawn_monster(kind, here(), Hunting(), Engaged(), *stakes)
            emit(FightBegan(kind))
            news = f"{rules().entries(MonsterRule).name_of(kind)}: it is upon you!"
            emit(Happened(news))
            if encounter:
                encounter.report.append(news)
        elif visit and visit.chosen:
            # Under rules without monsters, whatever was at stake is won.
            visit.owed = visit.chosen[-1]

    def describe(self) -> str:
        foe = rules().entries(MonsterRule).name_of(self.monster).lower() if self.monster else "a monster of these parts"
        return f"you face {foe}"

    def worth(self, target: int, turn_worth: float) -> float:
        return 3 - 7 * health_worth(target)


class FoolEffect(Effect):
    needs = Monster
    fool: bool = Field(
        False, description="The monster ignores the party for `fight.fooled_turns`, unless it has fought."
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
    needs = Monster
    leave: bool = Field(False, description="The monster leaves the map. A guardian never does.")

    def apply(self, target: int) -> None:
        if not self.in_vain(target):
            esper.delete_entity(target)

    def describe(self) -> str:
        return "it leaves"

    def worth(self, target: int, turn_worth: float) -> float:
        return -turn_worth

    def in_vain(self, target: int) -> str | None:
        return "A guardian never leaves." if esper.has_component(target, Guardian) else None


# In the order in which they apply and are listed. Gear may make room for Focus, and a wound may take it away.
EFFECTS = (
    SuppliesEffect, GoldEffect, ItemEffect, SeedEffect, RandomSeedEffect, FocusEffect, HealthEffect, WoundEffect,
    MovementEffect, CureEffect, ConditionEffect, BlightEffect, RevealEffect, RumorEffect, ReviveEffect, LandEffect,
    FoolEffect, PushEffect, RetreatEffect, LeaveEffect, DayEffect, FightEffect,
)  # fmt: skip
