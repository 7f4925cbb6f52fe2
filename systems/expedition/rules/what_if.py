"""A cheap copy of the game state that the player knows, on which commands can be tried without changing the game.

The previews and the careful bot play on such a copy, and the monsters plan their night on one.
"""

from collections import Counter
from typing import Any, Self

import esper

from components import Cells, Health, HexPos
from components.actors import ChanceEffects, ConditionRule, Effect, Effects, Foreseen, Hit, Hunting, Kind, Mover, Use
from components.expedition import FightRule, Fooled
from components.expedition.run_state import BLIGHTED
from systems import cell_at, rules
from systems.actors import (
    TURN_WORTH,
    ActionContext,
    ConditionEffect,
    CureEffect,
    HealthEffect,
    MovementEffect,
    PushEffect,
    RetreatEffect,
    WoundEffect,
    actions_of,
    applicable_effects,
    chained_hit,
    conditions_of,
    prevented_by,
    protections_of,
    rule_of,
    stat,
    triggered_effects,
)
from systems.expedition.rules.effects import BlightEffect, FoolEffect, ItemEffect, LeaveEffect, SuppliesEffect
from systems.expedition.rules.queries import here, heroes, known_monsters, next_beacon, plant_reach, stores, the_party
from systems.expedition.rules.stats import GROUND_STATS, ground_values
from systems.expedition.rules.veins import vein_after, veins
from systems.land import LandEffect

# A WhatIf changes these containers in place, so each copy needs its own. Copies share all other attributes.
_MUTABLE_ATTRIBUTES = ("places", "health", "conditions", "hunting", "fooled", "carried", "veins", "uses", "paths")


class WhatIf(ActionContext):
    """A scratch copy of the party, the known monsters, the veins of Blight and the land, for trying out commands.

    The copy is valid only until the real game changes.

    A `unit` is an entity that stands on the map: the party or a monster.
    An `actor` is an entity that has health: a hero or a monster.
    """

    def __init__(self) -> None:
        super().__init__()
        self.party = the_party()
        self.heroes = heroes()
        self.beacon = next_beacon()
        # The hex of the party and of each monster that is still on the map, keyed by entity.
        self.places = {self.party: here(), **known_monsters()}
        actors = (*self.heroes, *self.monsters)
        self._real_health = {actor: esper.component_for_entity(actor, Health) for actor in actors}
        self.health = {actor: health.current for actor, health in self._real_health.items()}
        self.actions = {actor: tuple(actions_of(actor)) for actor in actors}
        self.conditions = {unit: conditions_of(unit) for unit in self.places}
        self.hunting = {monster for monster in self.monsters if esper.has_component(monster, Hunting)}
        self.fooled = {monster for monster in self.monsters if esper.has_component(monster, Fooled)}
        # The movement points that each monster has gained or lost for tonight.
        self.carried = {monster: esper.component_for_entity(monster, Mover).carried for monster in self.monsters}
        self.veins = veins()
        self.supplies = stores().supplies
        self.plant_reach = plant_reach()
        self._found_items: tuple[str, ...] = ()
        # The movement points that effects have given to the party on this copy, or have taken from it.
        self.movement_gained = 0
        # The combat moves that have been made on this copy of the game.
        self.uses: list[Use] = []
        # Each walk or push on this copy, as (entity, path). A path begins with the hex that the entity left.
        self.paths: list[tuple[int, tuple[HexPos, ...]]] = []
        # Each push on this copy that ended in a collision, as (the hex where the target stopped, the obstacle's hex).
        self.collisions: tuple[tuple[HexPos, HexPos], ...] = ()
        # The health that the party has lost in a forecast of the night, as (cause, amount).
        self.party_losses: tuple[tuple[str, int], ...] = ()
        # (target, predicted result) for each applied effect that is not a change of health, a change of terrain or a
        # push. A new status condition is an example.
        self.other_results: tuple[tuple[int, Foreseen], ...] = ()
        # This becomes False once the copy has had to guess the result of a dice roll or of an effect's `chance`.
        self.is_certain = True
        self._real_stats: dict[tuple[int, str, float, HexPos], float] = {}
        self._real_perk_values: dict[tuple[int, str], list[Any]] = {}
        self._perks_changed = False

    def copy(self) -> Self:
        """Returns a copy that can be changed without changing this WhatIf."""
        # This is three times as quick as `copy.copy`, and the bot makes thousands of copies a day.
        duplicate = object.__new__(type(self))
        attributes = vars(duplicate)
        attributes.update(vars(self))
        for name in _MUTABLE_ATTRIBUTES:
            attributes[name] = attributes[name].copy()
        return duplicate

    @property
    def here(self) -> HexPos:
        """The party's hex on this copy."""
        return self.places[self.party]

    @property
    def monsters(self) -> dict[int, HexPos]:
        """The hex of each monster that is still on the map."""
        monsters = self.places.copy()
        del monsters[self.party]
        return monsters

    @property
    def is_lost(self) -> bool:
        """Whether the run is lost on this copy: the last hero has fallen, or the Blight has reached the beacon."""
        is_beacon_taken = any(vein.target == self.beacon and not vein.ahead for vein in self.veins.values())
        return is_beacon_taken or not self.total_health(self.party)

    def total_health(self, unit: int) -> int:
        """Returns a monster's health, or the sum of the heroes' health if the unit is the party."""
        return sum(self.health[actor] for actor in self._living_actors(unit))

    def stat(self, entity: int, name: str, base: float, at: HexPos) -> float:
        """Returns an entity's stat as it would be on this copy of the game.

        The real game's value is corrected for the copy's terrain, status conditions and fallen heroes.
        """
        key = (entity, name, base, at)
        if key not in self._real_stats:
            self._real_stats[key] = stat(entity, name, base, at)
        value = self._real_stats[key]
        if at in self.land.cells and name in GROUND_STATS:
            on_copy = getattr(ground_values(self.land.cell_at(at)), GROUND_STATS[name])
            in_game = getattr(ground_values(cell_at(at)), GROUND_STATS[name])
            value += on_copy - in_game
        if self._perks_changed and entity in self.conditions:
            value += self._change_in_perks(entity, name)
            if name == "sight" and entity != self.party:
                value -= self._change_in_perks(self.party, "stealthy")
        return value

    def perk_values(self, entity: int, key: str) -> list[Any]:
        """Returns the value of `key` in each of an entity's perks, but for the classes of heroes who have fallen."""
        if (entity, key) not in self._real_perk_values:
            self._real_perk_values[entity, key] = super().perk_values(entity, key)
        values = self._real_perk_values[entity, key]
        if self._perks_changed and entity == self.party:
            lost = [vars(rule_of(hero)).get(key) for hero in self.heroes if not self.health[hero]]
            return [value for value in values if not any(value is lost_value for lost_value in lost)]
        return values

    def protections(self, unit: int) -> set[str]:
        """Returns the ids that protect a unit on this copy, from effects that name them in `unless`."""
        lost = list(conditions_of(unit))
        gained = list(self.conditions[unit])
        if unit == self.party:
            lost += [esper.component_for_entity(hero, Kind).id for hero in self._newly_fallen()]
            gained += self._found_items
        # Two heroes may have one class, which then protects for as long as either lives.
        kept = Counter(protections_of(unit)) - Counter(lost)
        return {*kept, *gained}

    def trigger(self, key: str) -> None:
        """Applies to the party the effects that its perks have under a key, such as "on_plant"."""
        for effects in self.perk_values(self.party, key):
            self.apply(effects, Hit(self.party))

    def health_of(self, entity: int) -> Health | None:
        return Health(self.health[entity], self._real_health[entity].most) if entity in self.health else None

    def why_in_vain(self, effect: Effect, target: int) -> str | None:
        """Returns the reason that an effect would do nothing, or None. It judges by the health on this copy."""
        if isinstance(effect, HealthEffect) and effect.health > 0:
            is_hurt = any(self.health[actor] < self._real_health[actor].most for actor in self._living_actors(target))
            return None if is_hurt else "Nobody is hurt."
        if isinstance(effect, WoundEffect) and target in self.places:
            return None
        return effect.in_vain(target)

    def change_land(self, cells: Cells) -> None:
        self.land = self.land.with_cells(cells)

    def walk(self, unit: int, path: tuple[HexPos, ...]) -> None:
        """Moves the party or a monster along a path, applying each hex's `on_enter` effects. Death ends the walk."""
        start = self.places[unit]
        steps = 0
        for pos in path:
            if not self.total_health(unit):
                break
            steps += 1
            self.places[unit] = pos
            self.apply_ground_effects(unit, "on_enter")
        if steps:
            self.paths.append((unit, (start, *path[:steps])))
        self.remove_dead()

    def perform(self, use: Use) -> None:
        """Makes a combat move on this copy. A move that needs a dice roll is assumed to get the average result."""
        passes = use.power
        if use.check:
            self.is_certain = False
            passes = round(sum(use.check.chances))
        self.uses.append(use)
        old_places = dict(self.places)
        unit = self.party if use.actor in self.heroes else use.actor
        self._displace(unit, (use.origin,))
        for effects, hit in triggered_effects(use, passes, "", self):
            self.apply(effects, hit)
        self.resolve_displacements(old_places)

    def resolve_displacements(self, old_places: dict[int, HexPos]) -> None:
        """Applies the ground's `on_enter` effects to all who have moved since `old_places`, and removes the dead."""
        self.remove_dead()
        for unit, pos in list(self.places.items()):
            if pos != old_places[unit]:
                self.apply_ground_effects(unit, "on_enter")
        self.remove_dead()

    def apply_ground_effects(self, unit: int, trigger: str) -> None:
        """Applies the effects of the hex under the party or a monster. `trigger` is "on_enter" or "on_rest"."""
        for effects in self.unprevented(unit, self.ground_effects(unit, trigger)):
            self.apply(effects, Hit(unit))

    def ground_effects(self, unit: int, trigger: str) -> list[ChanceEffects]:
        return [effects for _, effects in self.land.cell_at(self.places[unit]).effects(rules(), trigger)]

    def unprevented(self, unit: int, tables: list[ChanceEffects]) -> list[ChanceEffects]:
        """Returns those tables of effects from which nothing protects a unit now.

        The real game judges all the tables of one step or one night before it applies any, so a caller must too.
        """
        return [
            effects
            for effects in tables
            if not (effects.unless and prevented_by(effects, unit, self.protections(unit)))
        ]

    def apply(self, effects: Effects, hit: Hit) -> None:
        """Applies effects to the target of a hit. Effects that happen only by chance are assumed not to happen."""
        if isinstance(effects, ChanceEffects) and effects.chance < 1:
            self.is_certain = False
            return
        for effect in applicable_effects(effects, hit.target):
            self._apply_effect(effect, hit)

    def wound(self, unit: int, wounds: int) -> None:
        """Wounds a monster or, if the unit is the party, its healthiest hero."""
        living = self._living_actors(unit)
        if living:
            healthiest = max(living, key=self.health.__getitem__)
            self._change_actor_health(healthiest, -wounds)

    def change_health(self, unit: int, change: int) -> None:
        """Changes the health of a monster or, if the unit is the party, of every standing hero."""
        for actor in self._living_actors(unit):
            self._change_actor_health(actor, change)

    def advance_veins(self, nights: int) -> None:
        """Moves this copy's veins of Blight on by some nights, and blights the hexes that they enter."""
        taken: list[HexPos] = []
        for entity, vein in self.veins.items():
            self.veins[entity] = vein_after(vein, nights, self.land)
            taken += self.veins[entity].behind[vein.head + 1 :]
        if taken:
            self.change_land({pos: self.land.cell_at(pos).with_state(BLIGHTED, held=True) for pos in taken})

    def remove_dead(self) -> None:
        """Takes dead monsters off the map. Nearby monsters begin to hunt, and the party gets its rewards."""
        for monster in self.monsters:
            if not self.health[monster] and monster in self.places:
                dead_pos = self.places.pop(monster)
                alarm = rules().table(FightRule).alarm
                self.hunting |= {other for other, pos in self.monsters.items() if pos.distance(dead_pos) <= alarm}
                meat = self.stat(self.party, "meat", rule_of(monster).meat, self.here)
                self.supplies += max(0, round(meat))
                self.trigger("on_slay")

    def _living_actors(self, unit: int) -> list[int]:
        """Returns the party's living heroes or, if `unit` is a monster, a list of that monster if it is alive."""
        actors = self.heroes if unit == self.party else [unit]
        return [actor for actor in actors if self.health.get(actor)]

    def _change_actor_health(self, actor: int, change: int) -> None:
        self.health[actor] = max(0, min(self._real_health[actor].most, self.health[actor] + change))
        if actor in self.heroes and not self.health[actor]:
            # The party loses the bonuses of a fallen hero's class, including any lower movement costs.
            self._note_changed_perks(self.party)
            if rule_of(actor).costs:
                self.land = self.land.without_costs(self.party, rule_of(actor).costs)

    def _note_changed_perks(self, unit: int) -> None:
        self._perks_changed = True
        self.land = self.land.with_protections(unit, self.protections(unit))

    def _newly_fallen(self) -> list[int]:
        """Returns the heroes who are alive in the real game, but have fallen on this copy."""
        return [hero for hero in self.heroes if self._real_health[hero].current and not self.health[hero]]

    def _change_in_perks(self, unit: int, name: str) -> float:
        """Returns the difference in a unit's bonus to the stat `name` between this copy and the real game.

        The difference comes from status conditions that were gained or lost, and from heroes who have fallen.
        """
        entries = rules().entries(ConditionRule)
        added = [entries[condition] for condition in self.conditions[unit]]
        removed = [entries[condition] for condition in conditions_of(unit)]
        if unit == self.party:
            removed += map(rule_of, self._newly_fallen())
        gain: float = sum(vars(rule).get(name, 0) for rule in added)
        loss: float = sum(vars(rule).get(name, 0) for rule in removed)
        return gain - loss

    def _displace(self, unit: int, path: tuple[HexPos, ...]) -> None:
        """Puts the party or a living monster at the end of a path. Unlike `walk`, it ignores the ground's effects."""
        if path and path[-1] != self.places[unit] and self.total_health(unit):
            self.paths.append((unit, (self.places[unit], *path)))
            self.places[unit] = path[-1]

    def _apply_effect(self, effect: Effect, hit: Hit) -> None:
        """Simulates one effect on this copy, mirroring what the effect's own code does to the real game."""
        unit = hit.target
        if not isinstance(effect, WoundEffect | HealthEffect | PushEffect | LandEffect):
            self.other_results += ((unit, effect.foresee(hit, TURN_WORTH)),)
        match effect:
            case LandEffect():
                pos = self.places.get(unit) or esper.component_for_entity(unit, HexPos)
                cell = effect.outcome(pos, self.land.cell_at(pos))
                if cell:
                    self.change_land({pos: cell})
            case _ if unit not in self.places:
                return
            case WoundEffect():
                self.wound(unit, effect.wounds * hit.times)
            case HealthEffect():
                self.change_health(unit, effect.health * hit.times)
            case MovementEffect() if unit == self.party:
                self.movement_gained += effect.movement * hit.times
            case MovementEffect():
                self.carried[unit] += effect.movement * hit.times
            case PushEffect():
                self._push(effect, hit)
            case RetreatEffect():
                refuge = effect.find_refuge(hit, self)
                if refuge:
                    self._displace(unit, (refuge,))
            case ConditionEffect(condition=str(name)):
                self.conditions[unit] = self.conditions[unit] | {name: rules().entries(ConditionRule)[name].turns}
                self._note_changed_perks(unit)
            case CureEffect():
                conditions = self.conditions[unit]
                self.conditions[unit] = {name: turns for name, turns in conditions.items() if name != effect.cure}
                self._note_changed_perks(unit)
            case ItemEffect(item=str(item)):
                self._found_items += (item,)
                self._note_changed_perks(unit)
            case BlightEffect():
                self.advance_veins(-effect.blight * hit.times)
            case SuppliesEffect():
                self.supplies = max(0, self.supplies + effect.supplies * hit.times)
            case FoolEffect() if not effect.in_vain(unit):
                self.fooled.add(unit)
                self.hunting.discard(unit)
            case LeaveEffect() if not effect.in_vain(unit):
                del self.places[unit]
            case _:
                # Any other effect, such as a mod's, predicts its own result.
                foreseen = effect.foresee(hit, TURN_WORTH)
                self.wound(unit, foreseen.wounds)
                self._displace(unit, foreseen.path)

    def _push(self, effect: PushEffect, hit: Hit) -> None:
        """Simulates a push: moves the target, and applies the wounds of any collision."""
        # A target that an earlier effect has already moved off the attacked hex is not pushed.
        if self.places[hit.target] != hit.pos:
            return
        push = effect.trace_push(hit, self)
        path, obstacle, wounds = push
        bumped = [unit for unit, pos in self.places.items() if pos == obstacle and effect.bump]
        self._displace(hit.target, tuple(path))
        if obstacle and wounds:
            self.collisions += ((self.places[hit.target], obstacle),)
        self.wound(hit.target, wounds)
        for unit in bumped:
            self.wound(unit, wounds)
            next_hit = chained_hit(hit, unit, push, self)
            if next_hit:
                self._push(effect, next_hit)
