"""A copy of all that the player knows, on which moves can be tried out.

The previews and the careful bot play on such a copy. So do the monsters, when they plan their night."""

from copy import copy
from typing import Self

import esper

from components import Cells, Health, HexPos
from components.actors import ChanceEffects, ConditionRule, Effect, Effects, Foreseen, Hit, Hunting, Mover, Use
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
    conditions_of,
    rule_of,
    stat,
    triggered_effects,
)
from systems.expedition.rules.effects import BlightEffect, FoolEffect, LeaveEffect, SuppliesEffect
from systems.expedition.rules.queries import here, heroes, known_monsters, next_beacon, plant_reach, stores, the_party
from systems.expedition.rules.stats import GROUND_STATS, ground_values
from systems.expedition.rules.veins import vein_after, veins
from systems.land import LandEffect


class WhatIf(ActionContext):
    """It starts as the game stands, and holds for as long as the game does not change."""

    def __init__(self) -> None:
        super().__init__()
        self.party = the_party()
        self.heroes = heroes()
        self.beacon = next_beacon()
        # The party and the monsters that are still on the map.
        self.places = {self.party: here(), **known_monsters()}
        self._healths = {actor: esper.component_for_entity(actor, Health) for actor in (*self.heroes, *self.monsters)}
        self.health = {actor: health.current for actor, health in self._healths.items()}
        self.actions = {actor: tuple(actions_of(actor)) for actor in self._healths}
        self.conditions = {body: conditions_of(body) for body in self.places}
        self.hunting = {monster for monster in self.monsters if esper.has_component(monster, Hunting)}
        self.fooled = {monster for monster in self.monsters if esper.has_component(monster, Fooled)}
        # The movement that each monster has gained or lost for tonight.
        self.carried = {monster: esper.component_for_entity(monster, Mover).carried for monster in self.monsters}
        self.veins = veins()
        self.supplies = stores().supplies
        self.plant_reach = plant_reach()
        # The moves that have been made on this copy, and each walk or push with the hex that it began on.
        self.uses: list[Use] = []
        self.paths: list[tuple[int, tuple[HexPos, ...]]] = []
        # The results of effects other than wounds and pushes, such as a condition or a mod's own, with their targets.
        self.other_results: tuple[tuple[int, Foreseen], ...] = ()
        # This turns false once something that is rolled has been given its likeliest result.
        self.is_certain = True
        self._game_stats: dict[tuple[int, str, float, HexPos], float] = {}
        self._perks_changed = False

    def copy(self) -> Self:
        other = copy(self)
        for name in ("places", "health", "conditions", "hunting", "fooled", "carried", "veins", "uses", "paths"):
            setattr(other, name, getattr(self, name).copy())
        return other

    @property
    def here(self) -> HexPos:
        return self.places[self.party]

    @property
    def monsters(self) -> dict[int, HexPos]:
        return {body: pos for body, pos in self.places.items() if body != self.party}

    @property
    def is_lost(self) -> bool:
        """Whether the last hero has fallen, or a vein has reached the beacon."""
        is_overrun = any(vein.target == self.beacon and not vein.ahead for vein in self.veins.values())
        return is_overrun or not self.total_health(self.party)

    def total_health(self, body: int) -> int:
        return sum(self.health[actor] for actor in self._living(body))

    def stat(self, entity: int, name: str, base: float, at: HexPos) -> float:
        """The game's own stat, corrected for the land, the conditions and the fallen heroes of this copy."""
        key = (entity, name, base, at)
        if key not in self._game_stats:
            self._game_stats[key] = stat(entity, name, base, at)
        value = self._game_stats[key]
        if at in self.land.cells and name in GROUND_STATS:
            ground_key = GROUND_STATS[name]
            value += getattr(ground_values(self.land.cell_at(at)), ground_key) - getattr(
                ground_values(cell_at(at)), ground_key
            )
        if self._perks_changed and entity in self.conditions:
            value += self._change_in_perks(entity, name)
            if name == "sight" and entity != self.party:
                value -= self._change_in_perks(self.party, "stealthy")
        return value

    def health_of(self, entity: int) -> Health | None:
        return Health(self.health[entity], self._healths[entity].most) if entity in self.health else None

    def why_in_vain(self, effect: Effect, target: int) -> str | None:
        if isinstance(effect, HealthEffect) and effect.health > 0:
            is_hurt = any(self.health[actor] < self._healths[actor].most for actor in self._living(target))
            return None if is_hurt else "Nobody is hurt."
        return None if isinstance(effect, WoundEffect) and target in self.places else effect.in_vain(target)

    def change_land(self, cells: Cells) -> None:
        self.land = self.land.changed(cells)

    def walk(self, body: int, path: tuple[HexPos, ...]) -> None:
        """Takes these steps, and meets the ground of each. A monster that dies on the way stops there."""
        start = self.places[body]
        steps = 0
        for pos in path:
            if not self.total_health(body):
                break
            steps += 1
            self.places[body] = pos
            self.meet_ground(body, "on_enter")
        if steps:
            self.paths.append((body, (start, *path[:steps])))
        self.remove_dead()

    def perform(self, use: Use) -> None:
        passes = use.power
        if use.check:
            self.is_certain = False
            passes = round(sum(use.check.chances))
        self.uses.append(use)
        before = dict(self.places)
        self._move(self.party if use.actor in self.heroes else use.actor, (use.origin,))
        for effects, hit in triggered_effects(use, passes, ""):
            self.apply(effects, hit)
        self.meet_new_ground(before)

    def meet_new_ground(self, before: dict[int, HexPos]) -> None:
        """Buries the dead, and lets the ground act on whoever has been moved from these places."""
        self.remove_dead()
        for body, pos in list(self.places.items()):
            if pos != before[body]:
                self.meet_ground(body, "on_enter")
        self.remove_dead()

    def meet_ground(self, body: int, key: str) -> None:
        """`key` is "on_enter" or "on_rest"."""
        for _, effects in self.land.cell_at(self.places[body]).effects(rules(), key):
            self.apply(effects, Hit(body))

    def apply(self, effects: Effects, hit: Hit) -> None:
        if isinstance(effects, ChanceEffects) and effects.chance < 1:
            self.is_certain = False
            return
        for effect in applicable_effects(effects, hit.target):
            self._inflict(effect, hit)

    def wound(self, body: int, wounds: int) -> None:
        """In the party, the healthiest hero takes them all."""
        living = self._living(body)
        if living:
            self._change_health(max(living, key=self.health.__getitem__), -wounds)

    def change_health(self, body: int, change: int) -> None:
        """In the party, each standing hero gains or loses this much."""
        for actor in self._living(body):
            self._change_health(actor, change)

    def advance_veins(self, nights: int) -> None:
        taken: list[HexPos] = []
        for entity, vein in self.veins.items():
            self.veins[entity] = vein_after(vein, nights, self.land)
            taken += self.veins[entity].behind[vein.head + 1 :]
        if taken:
            self.change_land({pos: self.land.cell_at(pos).with_state(BLIGHTED, held=True) for pos in taken})

    def remove_dead(self) -> None:
        for monster in self.monsters:
            if not self.health[monster]:
                pos = self.places.pop(monster)
                alarm = rules().table(FightRule).alarm
                self.hunting |= {other for other, at in self.monsters.items() if at.distance(pos) <= alarm}
                self.supplies += max(0, round(self.stat(self.party, "meat", rule_of(monster).meat, self.here)))

    def _living(self, body: int) -> list[int]:
        actors = self.heroes if body == self.party else [body]
        return [actor for actor in actors if self.health.get(actor)]

    def _change_health(self, actor: int, change: int) -> None:
        self.health[actor] = max(0, min(self._healths[actor].most, self.health[actor] + change))
        if actor in self.heroes and not self.health[actor]:
            self._perks_changed = True
            if rule_of(actor).costs:
                self.land = self.land.without_costs(self.party, rule_of(actor).costs)

    def _change_in_perks(self, body: int, name: str) -> float:
        entries = rules().entries(ConditionRule)
        gained = [entries[condition] for condition in self.conditions[body]]
        lost = [entries[condition] for condition in conditions_of(body)]
        if body == self.party:
            lost += [rule_of(hero) for hero in self.heroes if self._healths[hero].current and not self.health[hero]]
        change: float = sum(vars(rule).get(name, 0) for rule in gained) - sum(vars(rule).get(name, 0) for rule in lost)
        return change

    def _move(self, body: int, path: tuple[HexPos, ...]) -> None:
        if path and path[-1] != self.places[body] and self.total_health(body):
            self.paths.append((body, (self.places[body], *path)))
            self.places[body] = path[-1]

    def _inflict(self, effect: Effect, hit: Hit) -> None:
        body = hit.target
        if not isinstance(effect, WoundEffect | HealthEffect | PushEffect | LandEffect):
            self.other_results += ((body, effect.foresee(hit, TURN_WORTH)),)
        match effect:
            case LandEffect():
                pos = self.places.get(body) or esper.component_for_entity(body, HexPos)
                cell = effect.outcome(pos, self.land.cell_at(pos))
                if cell:
                    self.change_land({pos: cell})
            case _ if body not in self.places:
                return
            case WoundEffect():
                self.wound(body, effect.wounds * hit.times)
            case HealthEffect():
                self.change_health(body, effect.health * hit.times)
            case MovementEffect() if body != self.party:
                self.carried[body] += effect.movement
            case PushEffect():
                self._push(effect, hit)
            case RetreatEffect():
                refuge = effect.refuge(hit, self)
                self._move(body, (refuge,) if refuge else ())
            case ConditionEffect(condition=str(name)):
                self.conditions[body] = self.conditions[body] | {name: rules().entries(ConditionRule)[name].turns}
                self._perks_changed = True
            case CureEffect():
                self.conditions[body] = {key: left for key, left in self.conditions[body].items() if key != effect.cure}
                self._perks_changed = True
            case BlightEffect():
                self.advance_veins(-effect.blight * hit.times)
            case SuppliesEffect():
                self.supplies = max(0, self.supplies + effect.supplies * hit.times)
            case FoolEffect() if not effect.in_vain(body):
                self.fooled.add(body)
                self.hunting.discard(body)
            case LeaveEffect() if not effect.in_vain(body):
                del self.places[body]
            case _:
                # A mod's effect says for itself what it would do.
                foreseen = effect.foresee(hit, TURN_WORTH)
                self.wound(body, foreseen.wounds)
                self._move(body, foreseen.path)

    def _push(self, effect: PushEffect, hit: Hit) -> None:
        if self.places[hit.target] != hit.pos:
            return
        path, obstacle, wounds = effect.course(hit, self)
        bumped = [body for body, pos in self.places.items() if pos == obstacle and effect.bump]
        self._move(hit.target, tuple(path))
        for body in (*bumped, hit.target):
            self.wound(body, wounds)
