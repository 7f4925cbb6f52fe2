"""What monsters will do when the day ends. The forecast and the night itself both ask here, and nothing is rolled."""

from collections.abc import Collection, Iterator
from functools import cache
from heapq import heappop, heappush

import esper

from components import HexPos, Seed, Turn, find_path
from components.actors import ActionRule, Kind, Mover, Use
from components.expedition import FightRule, Guardian, Intent
from components.expedition.run_state import Engaged
from systems import is_known, resource, rules
from systems.actors import StepCost, actions_of, attempt, foreseen, sight_of, stat
from systems.actors.actions import is_hurt_enough, range_of
from systems.actors.movement import is_trap
from systems.actors.vision import in_line_of_sight
from systems.core.chance import key_for
from systems.core.tiles import cell_at
from systems.expedition.monsters import beacon_hexes, has_left, is_alert, monsters, monsters_in_view
from systems.expedition.party import here, the_party

Path = tuple[HexPos, ...]
_SEARCH_LIMIT = 80
# How far beyond its sight a monster that has fought follows the party.
_EARSHOT = 2


class Night:
    """It holds while nothing changes, and can be asked about any hex on which the party might end the day.

    Monsters in view keep to known land and pay no heed to unseen ones, so that the forecast gives nothing away.
    Only one that has left the party alone goes off into the mist.
    """

    def __init__(self) -> None:
        self.seen, self._party, self._rule = monsters_in_view(), the_party(), rules().table(FightRule)
        self._paths, self._moves = cache(self._paths_of), cache(self._moves_of)
        self._posts = beacon_hexes()

    def threats(self, pos: HexPos, winded: Collection[int] = ()) -> dict[int, Intent]:
        """Those who would come to make a move against a party on `pos`, if it had broken away from the `winded`."""
        places, chosen = {self._party: pos, **self.seen}, {}
        for monster in self.seen:
            hunts = monster not in winded and self._hunts(monster, pos)
            if hunts and self._in_view(monster, pos) and (found := self._approach(monster, places)):
                chosen[monster] = found
                places[monster] = (self.seen[monster], *found[0])[-1]
        kinds = [
            _kind(monster) for monster, (_, action) in chosen.items() if action and places[monster].distance(pos) == 1
        ]
        intents = {}
        for monster, (path, action) in chosen.items():
            allies = kinds.count(_kind(monster)) - (places[monster].distance(pos) == 1)
            # A later one may have stepped into the way of a charge.
            use = action and attempt(monster, action, pos, places, allies)
            intents[monster] = Intent(path, (use,) if isinstance(use, Use) else (), hunting=True)
            places[monster] = _hex_after(use) if isinstance(use, Use) else places[monster]
        return intents

    def forecast(self, pos: HexPos, winded: Collection[int] = ()) -> dict[int, Intent]:
        """All that the monsters in view would do."""
        intents = self.threats(pos, winded)
        places = {self._party: pos, **self.seen}
        for monster, intent in intents.items():
            places[monster] = (places[monster], *intent.path, *(use.origin for use in intent.uses))[-1]
        kept = {at for intent in intents.values() for at in _hexes_needed(intent)}
        for monster in [each for each in self.seen if each not in intents]:
            intents[monster] = intent = (
                Intent() if monster in winded else self._walk(monster, pos, {*places.values(), *kept})
            )
            places[monster] = (places[monster], *intent.path)[-1]
        return {monster: self._with_own_moves(monster, intents[monster], places) for monster in self.seen}

    def tonight(self) -> dict[int, Intent]:
        """The forecast, and what those out of sight do. They may walk, and tend to themselves, but not strike."""
        intents, pos = self.forecast(here()), here()
        taken = {pos, *monsters().values(), *(at for each in intents.values() for at in _hexes_needed(each))}
        for monster, at in monsters().items():
            if monster not in self.seen and at.distance(pos) <= self._rule.forgotten_beyond:
                walk = self._walk(monster, pos, taken)
                intents[monster] = self._with_own_moves(monster, walk, {monster: (at, *walk.path)[-1]})
                taken.update(intents[monster].path[-1:])
        return intents

    def _with_own_moves(self, monster: int, intent: Intent, places: dict[int, HexPos]) -> Intent:
        own = (attempt(monster, action, places[monster], places) for action in self._moves(monster, "self"))
        uses = [*intent.uses, *(use for use in own if isinstance(use, Use) and is_alert(monster))]
        busy = [use for use in uses if not rules().entries(ActionRule)[use.action].idle]
        return Intent(intent.path, tuple(busy or uses), intent.hunting)

    def _hunts(self, monster: int, pos: HexPos) -> bool:
        own, sight = esper.component_for_entity(monster, HexPos), sight_of(monster)
        if not is_alert(monster) or own.distance(pos) > sight + _EARSHOT:
            return False
        return esper.has_component(monster, Engaged) or (own.distance(pos) <= sight and in_line_of_sight(own, pos))

    def _is_beaten(self, monster: int) -> bool:
        """One that would run from a party in view does not come after one that it has lost sight of."""
        first = (rules().entries(ActionRule)[action] for action in self._moves(monster, "enemy")[:1])
        return any(rule.hurt_to is not None and not (rule.each.given or rule.success.given) for rule in first)

    def _in_view(self, monster: int, pos: HexPos) -> bool:
        at = self.seen[monster]
        return pos.distance(at) <= sight_of(self._party, pos) and in_line_of_sight(pos, at)

    def _approach(self, monster: int, places: dict[int, HexPos]) -> tuple[Path, str] | None:
        """The first of its moves that it can make, from the hex that is best for it."""
        pos, others = places[self._party], {at for each, at in places.items() if each != monster}
        for action in self._moves(monster, "enemy"):
            reach, standing = range_of(monster, action), rules().entries(ActionRule)[action].charge
            for end, path in self._paths(monster).items():
                fits = end.distance(pos) in reach and end not in others and pos not in path
                fits = fits and not (path and standing)
                if fits and isinstance(attempt(monster, action, pos, places | {monster: end}), Use):
                    walked = _until_trapped(path)
                    if not (walked and is_trap(walked[-1])):
                        return path, action
                    if walked[-1] not in others:
                        return walked, ""
        return None

    def _walk(self, monster: int, pos: HexPos, taken: Collection[HexPos]) -> Intent:
        """Towards the party if it hunts, and away if it has left. Else to a neighbour that follows from the seed."""
        own, ground, hunts = (
            esper.component_for_entity(monster, HexPos),
            StepCost.of(monster),
            self._hunts(monster, pos),
        )
        if has_left(monster) or self._is_beaten(monster):
            free = (end for end, path in self._paths(monster).items() if end not in taken and pos not in path)
            path = _until_trapped(self._paths(monster)[max(free, key=pos.distance, default=own)])
            return Intent(path if path and path[-1] not in taken and path[-1].distance(pos) > own.distance(pos) else ())
        if not (is_alert(monster) and self._points(monster)):
            return Intent(hunting=hunts)
        if hunts:
            way = find_path(
                own,
                pos,
                lambda near: 1 if near == pos else self._cost(monster, near),
                ground.crossing,
                limit=_SEARCH_LIMIT,
            )
            paths = [_until_trapped(self._paths(monster).get(end, ())) for end in (way or [])[1:-1]]
            return Intent(
                next((path for path in reversed(paths) if path and pos not in path and path[-1] not in taken), ()),
                hunting=True,
            )
        harm, points = ground.harm(cell_at(own)), self._points(monster)
        near = (at for at in own.neighbors() if at not in taken and self._cost(monster, at))
        ways = [at for at in near if (ground.step(own, at) or 99) <= points and ground.harm(cell_at(at)) <= harm]
        pick = key_for(resource(Seed).text, f"roam {resource(Turn).number} {own.q} {own.r}")
        return Intent((ways[pick % len(ways)],) if ways else ())

    def _paths_of(self, monster: int) -> dict[HexPos, Path]:
        """Each hex that it can reach tonight, those that it likes best first."""
        own, ground, points = esper.component_for_entity(monster, HexPos), StepCost.of(monster), self._points(monster)
        found: dict[HexPos, Path] = {}
        frontier: list[tuple[float, float, HexPos, Path]] = [(0, 0, own, ())]
        while frontier:
            disliked, spent, pos, path = heappop(frontier)
            if pos not in found:
                found[pos] = path
                for near in pos.neighbors() if spent + 1 <= points else ():
                    wary = near not in found and self._cost(monster, near)
                    if wary and (step := ground.step(pos, near)) and spent + step <= points:
                        heappush(frontier, (disliked + wary, spent + step, near, (*path, near)))
        return found

    def _cost(self, monster: int, pos: HexPos) -> float | None:
        closed = pos in self._posts or (monster in self.seen and not (is_known(pos) or has_left(monster)))
        return None if closed else StepCost.of(monster).wary(pos)

    def _points(self, monster: int) -> float:
        mover = esper.component_for_entity(monster, Mover)
        moves = mover.speed and not esper.has_component(monster, Guardian)
        return max(0, stat(monster, "movement", mover.speed) + mover.carried) if moves else 0

    def _moves_of(self, monster: int, target: str) -> list[str]:
        actions = rules().entries(ActionRule)
        named = dict.fromkeys([*actions_of(monster), self._rule.blow or ""])
        aimed = (action for action in named if action in actions and actions[action].target == target)
        return [action for action in aimed if is_hurt_enough(monster, actions[action])]


def is_attack(use: Use) -> bool:
    """Running away from the party is a move against it too, but does nothing to it."""
    rule = rules().entries(ActionRule)[use.action]
    return use.target == the_party() and bool(rule.each.given or rule.success.given)


def _until_trapped(path: Path) -> Path:
    return next((path[: place + 1] for place, pos in enumerate(path) if is_trap(pos)), path)


def _kind(monster: int) -> str:
    return esper.component_for_entity(monster, Kind).id


def _hex_after(use: Use) -> HexPos:
    """Where a monster stands once it has made a move, such as one that has it run off."""
    certain = foreseen(use, "afterwards") if use.check is None else []
    return [use.origin, *(pos for _, result in certain for pos in result.path)][-1]


def _hexes_needed(intent: Intent) -> Iterator[HexPos]:
    """Where it ends up, and where its moves may put anyone."""
    yield from intent.path[-1:]
    for use in intent.uses:
        yield use.origin
        yield from (at for part in ("success", "afterwards") for _, seen in foreseen(use, part) for at in seen.path)
