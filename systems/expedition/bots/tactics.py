"""How the careful bot fights: it weighs each hex that it could end the day on, by the moves there and the forecast."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import esper

from components import Command, Health, HexPos, reachable
from components.actors import ActionRule, Hit, Hunting, Use
from components.expedition import Act, EndDay, FightRule, Fooled, Guardian, Monster, Plant, Root, Today, WalkTo
from components.expedition.run_state import Roused
from systems import is_known, resource, rules
from systems.actors import StepCost, actions_of, attempt, expected_worth, foreseen, health_worth, results_of, rule_of
from systems.actors.actions import range_of, suits_actor, useful_focus, uses_of
from systems.actors.applying import taken_by
from systems.actors.blows import WOUND_WORTH
from systems.core.pondering import pondered
from systems.core.tiles import cell_at, supposing
from systems.expedition.bots.judgement import loss_by_resting
from systems.expedition.days import usual_movement
from systems.expedition.fights.breaking_away import break_check, breaks_along, parting_blow, winded_of
from systems.expedition.fights.hero_turn import ready_heroes
from systems.expedition.fights.night import Night
from systems.expedition.monsters import monsters_in_view
from systems.expedition.outlook import Cells, outlook
from systems.expedition.party import here, heroes, most_focus, party_mover, stores, the_party
from systems.expedition.party_effects import FOCUS_WORTH, GOLD_WORTH, SEED_WORTH, supplies_worth
from systems.expedition.seeds.hand import most_seeds, palette_of, sown
from systems.expedition.seeds.planting import sowing, why_not_plant
from systems.expedition.walking import known_route
from systems.land.land_effects import LandEffect

# Monsters further off than this are left to the route.
_NEAR = 6
# In coins: getting past a guardian, and winning what an event has put at stake.
_GUARDIAN_WORTH, _STAKES_WORTH = 70, 8
# Wounds that do not fell a monster are worth this share of what felling it would be.
_UNFINISHED = 0.6
_HEXES_WEIGHED = 7
# In coins: a root that it only passes by, and a Focus that a rite will miss.
_ROOT_WORTH, _RITE_FOCUS_WORTH = 12, 3


class Plan(NamedTuple):
    """`moves` has each hero's best from there, with what it is worth."""

    worth: float
    pos: HexPos
    moves: dict[int, tuple[float, Use]]


@pondered
def foes() -> dict[int, HexPos]:
    near = {each: pos for each, pos in monsters_in_view().items() if pos.distance(here()) <= _NEAR}
    return {each: pos for each, pos in near.items() if not esper.has_component(each, Fooled)}


class Tactics:
    """Make one afresh for each command."""

    def __init__(self, goal: HexPos, day_worth: float, kept: list[str], focus_kept: int) -> None:
        self._focus_kept = focus_kept
        self._goal, self._kept, self._step_worth = goal, kept, day_worth / usual_movement()
        self._foes, self._seen, self._party, self._ground = (
            foes(),
            monsters_in_view(),
            the_party(),
            StepCost.of(the_party()),
        )
        self._prize = {monster: _prize(monster, pos == goal) for monster, pos in self._foes.items()}
        self._actions = {hero: actions_of(hero) for hero in ready_heroes()}
        self._night, self.stands_fast = Night(), False
        self._after: dict[object, dict[int, tuple[float, Use]]] = {}

    def go_on(self) -> Act | None:
        """The next move from a hex that it has already chosen to fight on."""
        moves = self._best_moves({self._party: here(), **self._seen}, self._actions)
        return self._act(list(moves)) if moves else None

    def command(self) -> Command:
        view, mover = outlook(), party_mover()
        way = view.way_to(self._goal)
        ends = reachable(here(), mover.points, self._step, self._ground.crossing)
        for pos in here().neighbors() if mover.rested else ():
            if self._step(pos) and self._ground.step(here(), pos):
                ends.setdefault(pos, mover.points)
        ahead = {pos: view.at(way, pos) - view.at(view.steps, pos) * (pos != here()) - (pos == here()) for pos in ends}
        ahead[self._goal] = -1

        @cache
        def worth_of_place(pos: HexPos) -> float:
            return -self._step_worth * min(ahead[pos], 999) - loss_by_resting(pos)

        # It looks closely only at the hexes that are furthest on, and at those nearest to a monster.
        onward = sorted(ends, key=worth_of_place, reverse=True)
        closing = sorted(ends, key=lambda pos: (min(map(pos.distance, self._foes.values())), ends[pos]))
        weighed = dict.fromkeys([here(), *onward[:4], *closing[: _HEXES_WEIGHED if self._actions else 0]])
        weighed |= dict.fromkeys(closing[::-3][:2] if health_worth(self._party) > 1.2 else ())
        best = now = self._plan(here(), mover.points) or Plan(0, here(), {})
        for pos in list(weighed)[1:]:
            to_beat = best.worth + worth_of_place(best.pos) - worth_of_place(pos)
            best = self._plan(pos, mover.points - ends[pos], to_beat) or best
        self.stands_fast = best.pos == here()
        if best.pos == here() and (planting := self._planting(now, mover.points)):
            return planting
        # A hero who would do no better from there acts from here.
        early = [hero for hero, (worth, _) in now.moves.items() if worth >= best.moves.get(hero, (0.5,))[0]]
        early = [hero for hero in early if best.pos == here() or not _only_draws_near(now.moves[hero][1])]
        if early and (best.moves or best.pos == here() or self._is_pressed(now)):
            return self._act(early if best.pos != here() else list(now.moves))
        if best.pos != here():
            return WalkTo(best.pos, self._breaking_focus(best.pos))
        return self._trap() or EndDay()

    def _step(self, pos: HexPos) -> float | None:
        return self._ground(pos) if is_known(pos) and pos not in self._foes.values() else None

    def _is_pressed(self, plan: Plan) -> bool:
        return any(esper.has_component(use.target, Hunting) for _, use in plan.moves.values())

    def _plan(self, pos: HexPos, points_left: float, to_beat: float = -math.inf) -> Plan | None:
        moves = self._best_moves({self._party: pos, **self._seen}, self._actions)
        worth, felled = 0.0, {}
        for monster, prize in self._prize.items():
            wounds = sum(expected_worth(use) for _, use in moves.values() if use.target == monster) / WOUND_WORTH
            health = esper.component_for_entity(monster, Health).current
            felled[monster] = 1 / (1 + math.exp(-1.4 * (wounds - health + 0.6))) if wounds else 0
            worth += prize * (felled[monster] + (1 - felled[monster]) * _UNFINISHED * min(1, wounds / health))
        worth += sum(gain for gain, use in moves.values() if use.target not in self._foes)
        worth += max(felled.values()) * max(0, points_left) * self._step_worth * 0.7
        guarded = any(esper.has_component(monster, Guardian) for monster in self._foes)
        # The way there and the night only take away, unless a guardian harms itself.
        route = None if worth <= to_beat and not guarded else known_route(pos) if pos != here() else [pos]
        if not route or route[-1] != pos:
            return None
        breaks = breaks_along(route)
        worth += sum(self._breaking(monster, at) for monster, at in breaks)
        winded = winded_of([monster for monster, _ in breaks])
        for monster, intent in (self._night.forecast if guarded else self._night.threats)(pos, winded).items():
            # What a guardian does to itself goes on for some nights.
            lost = sum(expected_worth(use) * (1 if use.target == self._party else 3) for use in intent.uses)
            worth -= lost * (1 - felled.get(monster, 0))
        return Plan(worth, pos, moves) if worth > to_beat else None

    def _best_moves(self, places: dict[int, HexPos], actions: dict[int, list[str]]) -> dict[int, tuple[float, Use]]:
        best: dict[int, tuple[float, Use]] = {}
        for hero, use in self._uses(places, actions):
            worth = expected_worth(use) * self._keenness(use)
            if worth > best.get(hero, (0.2,))[0] and not (len(actions) == 1 and _only_draws_near(use)):
                best[hero] = worth, use
        return best

    def _keenness(self, use: Use) -> float:
        """Wounds count for more on a monster that is worth felling, and near to falling."""
        return min(2, self._prize[use.target] / _life(use.target)) if use.target in self._prize else 1

    def _uses(self, places: dict[int, HexPos], actions: dict[int, list[str]]) -> Iterator[tuple[int, Use]]:
        origin, entries = places[self._party], rules().entries(ActionRule)
        for hero, action in ((each, action) for each in actions for action in actions[each]):
            if entries[action].stands and not suits_actor(action, origin):
                continue
            if entries[action].target == "enemy":
                hexes = [pos for each in self._foes if origin.distance(pos := places[each]) in range_of(hero, action)]
                attempts = [attempt(hero, action, pos, places) for pos in hexes]
            else:
                plain = entries[action].target == "hex" and entries[action].success.find(LandEffect)
                attempts = [] if plain else list(uses_of(hero, action, places))
            yield from ((hero, use) for use in attempts if isinstance(use, Use))

    def _act(self, ready: list[int]) -> Act:
        """The move that is worth most together with what it leaves for the others."""
        places, ranked = {self._party: here(), **self._seen}, []
        for hero, use in self._uses(places, {each: self._actions[each] for each in ready}):
            if (worth := self._with_prize(use, 0)) > 0 and not (len(self._actions) == 1 and _only_draws_near(use)):
                others = {other: actions for other, actions in self._actions.items() if other != hero}
                moved = {hit.target: seen.path[-1] for hit, seen in foreseen(use, "success") if seen.path}
                odds = use.check.odds() if use.check and moved else float(bool(moved))
                for chance, after in ((odds, moved), (1 - odds, {})):
                    worth += chance * self._follow_up(tuple((places | after).items()), tuple(others)) if chance else 0
                # Of two orders that come to the same, the one with the weaker wounds first may expose the target.
                ranked.append((worth + 0.3 * bool(rules().entries(ActionRule)[use.action].success.given), hero, use))
        _, hero, use = max(ranked, key=lambda each: each[0])
        price = FOCUS_WORTH * (0.5 if stores().focus >= most_focus() else 1)

        def missed(focus: int) -> float:
            return _RITE_FOCUS_WORTH * min(focus, max(0, self._focus_kept - stores().focus + focus))

        bids = range(useful_focus(use, stores().focus) + 1)
        focus = max(bids, key=lambda focus: self._with_prize(use, focus) - focus * price - missed(focus))
        return Act(heroes().index(hero), use.action, use.pos, focus)

    def _follow_up(self, places: tuple[tuple[int, HexPos], ...], others: tuple[int, ...]) -> float:
        if places not in self._after:
            self._after[places] = self._best_moves(dict(places), self._actions)
        return sum(worth for hero, (worth, _) in self._after[places].items() if hero in others)

    def _with_prize(self, use: Use, focus: int) -> float:
        """The last hero's blow decides whether the monster has another night."""
        health, results = esper.try_component(use.target, Health), results_of(use, focus)
        slain = sum(each.chance for each in results if health and each.wounds >= health.current)
        at_stake = min(self._prize.get(use.target, 0), 14) / len(self._actions)
        return sum(each.chance * each.worth for each in results) * self._keenness(use) + slain * at_stake

    def _breaking(self, monster: int, pos: HexPos) -> float:
        blow = parting_blow(monster, pos)
        struck = (1 - break_check(pos).odds()) * expected_worth(blow) if blow else 0
        return supplies_worth(-rules().table(FightRule).flee_drops) - struck

    def _breaking_focus(self, pos: HexPos) -> int:
        in_danger = health_worth(self._party) > 1.5 and breaks_along(known_route(pos) or ())
        return stores().focus if in_danger else 0

    def _supposed(self, cells: Cells, points: float) -> float:
        """What the day would be worth from here, if the land were so."""
        kept = self._night
        with supposing(cells):
            self._night = Night()
            plan, intents = self._plan(here(), points), self._night.threats(here())
            for monster, pos in self._foes.items():
                path = intents[monster].path if monster in intents else ()
                ground = [*((at, "on_enter") for at in path), ((pos, *path)[-1], "on_rest")]
                harm = sum(_harm(monster, at, key) for at, key in ground if at in cells)
                plan = plan and plan._replace(
                    worth=plan.worth + harm * self._prize[monster] / _life(monster) * _UNFINISHED
                )
        self._night = kept
        return plan.worth if plan else 0

    def _trap(self) -> Act | None:
        """A move that changes a hex goes where a monster is about to walk."""
        paths = {pos for intent in self._night.threats(here()).values() for pos in intent.path}
        ideas = []
        for hero, action in ((each, action) for each, actions in self._actions.items() for action in actions):
            if (effect := rules().entries(ActionRule)[action].success.find(LandEffect)) and effect.set and paths:
                uses = (use for use in uses_of(hero, action) if use.pos in paths)
                for use in uses:
                    cells = {use.pos: cell_at(use.pos).with_state(effect.set, True)}
                    ideas.append(
                        (self._supposed(cells, 0) - self._supposed({}, 0), Act(heroes().index(hero), action, use.pos))
                    )
        worth, act = max(ideas, key=lambda idea: idea[0], default=(0, None))
        return act if worth > 0 else None

    def _planting(self, now: Plan, points: float) -> Plant | None:
        seeds = [seed for seed in dict.fromkeys(stores().seeds) if stores().seeds.count(seed) > self._kept.count(seed)]
        monster = max(self._prize, key=self._prize.__getitem__)
        if resource(Today).planted or not seeds or not 0 < self._foes[monster].distance(here()) <= 4:
            return None
        ideas = []
        for plant in (plant for seed in seeds for plant in self._places_for(seed, monster)):
            if why_not_plant(plant) is None:
                certain = [pos for pos, odds in sowing(plant.seed, plant.pos, plant.sure).odds.items() if odds == 1]
                terrain = next(iter(palette_of(plant.seed)), None)
                cells = {pos: sown(plant.seed, cell_at(pos), terrain) for pos in certain if is_known(pos)}
                ideas.append((self._supposed(cells, points) - FOCUS_WORTH * len(plant.sure), plant))
        worth, best = max(ideas, key=lambda idea: idea[0], default=(-math.inf, None))
        price = SEED_WORTH * (0.5 if len(stores().seeds) >= most_seeds() else 1)
        return best if worth - now.worth > price else None

    def _places_for(self, seed: str, monster: int) -> Iterator[Plant]:
        """A barrier goes behind it or in its way, other ground under the party, and a state under the monster."""
        pos, palette = self._foes[monster], palette_of(seed)
        if esper.has_component(monster, Guardian):
            # It may owe something to the ground beside it.
            own = [near for near in pos.neighbors() if is_known(near) and cell_at(near).terrain != cell_at(pos).terrain]
            for near in sorted(own, key=here().distance)[:2]:
                yield Plant(seed, near, tuple(each for each in own if each.distance(near) == 1)[: stores().focus])
        if not palette:
            yield Plant(seed, pos)
        elif rules().terrain[palette[0]].passable:
            yield Plant(seed, here())
        else:
            yield Plant(seed, pos.line_to(pos + pos - here())[1])
            yield from (Plant(seed, at) for intent in self._night.threats(here()).values() for at in intent.path[-1:])


def _only_draws_near(use: Use) -> bool:
    """Such a move is worse than none, unless another hero follows it up."""
    paths = (seen.path for _, seen in foreseen(use, "success") if seen.path)
    is_harmless = not results_of(use)[-1].wounds
    return is_harmless and any(use.origin.distance(path[-1]) < use.origin.distance(use.pos) for path in paths)


def _life(monster: int) -> float:
    return WOUND_WORTH * esper.component_for_entity(monster, Health).current


def _harm(monster: int, pos: HexPos, key: str) -> float:
    """In the coins of wounds."""
    hit = Hit(monster, pos=pos)
    seen = (
        effect.foresee(hit, 0)
        for _, effects in cell_at(pos).effects(rules(), key)
        for effect in taken_by(effects, monster)
    )
    return min(_life(monster), WOUND_WORTH * sum(each.wounds for each in seen))


def _prize(monster: int, in_the_way: bool) -> float:
    """What felling it is worth: its loot, and the blows that it would else deal."""
    kind = rule_of(monster)
    if esper.has_component(monster, Guardian):
        return _GUARDIAN_WORTH if in_the_way else _ROOT_WORTH * esper.has_component(monster, Root)
    loot = GOLD_WORTH * (kind.gold + esper.component_for_entity(monster, Monster).level) + supplies_worth(kind.meat)
    nights = (2.5 if kind.movement > usual_movement() else 1) * (1 if esper.has_component(monster, Hunting) else 0.6)
    danger = nights * kind.attack * kind.aim * health_worth(the_party())
    return float(loot + danger + _STAKES_WORTH * esper.has_component(monster, Roused))
