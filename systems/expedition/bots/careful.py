"""Asks each turn what a thoughtful player asks: push on, or spend a day on that detour?"""

from itertools import takewhile

import esper

from components import Command, HexPos
from components.expedition import (
    BoonRule,
    Burn,
    Camp,
    Choose,
    DayRule,
    Encounter,
    EndDay,
    Hurry,
    KeepVigil,
    SiteKeys,
    TakeBoon,
    Today,
    Visited,
    WalkTo,
)
from systems import has_resource, is_known, resource, rules
from systems.actors import health_share
from systems.core.pondering import pondering
from systems.expedition.blight import days_until_blight, roots
from systems.expedition.bots.errands import meeting_the_rite, root_worth_tearing, seed_to_take
from systems.expedition.bots.gardening import Gardener
from systems.expedition.bots.judgement import best_choice, loss_by_resting
from systems.expedition.bots.tactics import Tactics, foes
from systems.expedition.bots.tour import Planner, Tour
from systems.expedition.days import days_along, usual_movement, why_not_hurry
from systems.expedition.fights.hero_turn import ready_heroes
from systems.expedition.fights.night import Night, is_attack
from systems.expedition.food import forage_at
from systems.expedition.options import LEAVE
from systems.expedition.outlook import outlook
from systems.expedition.party import day_is_fresh, here, party_mover, stores, the_party
from systems.expedition.rites import seeds_for_rites, waiting_beacon
from systems.expedition.spawning import sites_within
from systems.expedition.walking import known_route, party_step, walk_costs

_LOOKS_AROUND = 7
# The health that a hero at full strength could spare for hunger.
_HUNGRY_HEALTH = 6
# In coins: what it gives up by ending the day one step short.
_LOSS_PER_STEP = 1
_MOST_CHOICES_AT_A_SITE = 12


class CarefulBot:
    """To see what one of its skills is worth, give it a worse `planner` or `gardener`."""

    def __init__(self, planner: type[Planner] = Planner, gardener: type[Gardener] = Gardener) -> None:
        self._planner, self._gardener = planner(), gardener()
        self._spare_days, self._days_left = 5.0, 99.0
        self._choices = 0
        # A site may turn out to have no event.
        self._tried: set[HexPos] = set()
        # The root that it is going for, as of which day.
        self._root: tuple[int, HexPos | None] = (0, None)
        self._stand: object = None

    def __call__(self) -> Command:
        with pondering():
            return self._decide()

    def _decide(self) -> Command:
        day_worth = 3 if self._spare_days > 4 else 7
        if has_resource(Encounter):
            self._choices += 1
            return best_choice(day_worth) if self._choices < _MOST_CHOICES_AT_A_SITE else Choose(LEAVE)
        self._choices = 0
        self._tried.add(here())
        if stores().boons:
            return TakeBoon(max(stores().boons, key=lambda boon: rules().entries(BoonRule)[boon].worth))
        kept = seeds_for_rites()
        if stores().offers and (take := seed_to_take(kept, self._days_left)):
            return take
        may_go_on = party_mover().rested or (stores().focus > 1 and not why_not_hurry())
        if party_mover().points < 1 and not (may_go_on or (foes() and ready_heroes()) or waiting_beacon()):
            return EndDay()
        tour = self._planner.tour()
        self._spare_days, self._days_left = min(tour.spare.values()), tour.days
        command = meeting_the_rite(tour) or self._gardener.shaping(tour, kept)
        if command and not (foes() and isinstance(command, KeepVigil | Burn) and self._is_hunted()):
            return command
        if self._should_camp(tour.days):
            return self._gardener.before_camp(kept) or Camp()
        return self._onward(tour, kept, day_worth)

    def _onward(self, tour: Tour, kept: list[str], day_worth: float) -> Command:
        if self._root[0] != resource(Today).day or self._root[1] not in (None, *roots()):
            self._root = resource(Today).day, root_worth_tearing(tour)
        # With the guardian in sight, it leaves the sites for afterwards.
        view, errand = outlook(), self._root[1] or (None if tour.goal in foes().values() else self._detour(tour.goal))
        if foes():
            return self._fight(
                Tactics(errand or tour.goal, day_worth, self._gardener.for_fights(kept), tour.focus_kept())
            )
        if errand and errand != self._root[1]:
            return _walk_or_wait(errand)
        way = list(takewhile(is_known, view.route(view.way_to(errand or tour.goal))))[1:]
        if way and self._should_hurry(way[0], tour):
            return Hurry()
        return self._walk(way[:5]) if way else EndDay()

    def _should_hurry(self, step: HexPos, tour: Tour) -> bool:
        """It keeps its last Focus for a step that puts other points to use."""
        points, cost = party_mover().points, party_step(here(), step) or 0
        if why_not_hurry() or party_mover().rested or not points < cost <= points + 1 or loss_by_resting(step):
            return False
        return stores().focus > max(points < 1, tour.focus_kept())

    def _fight(self, tactics: Tactics) -> Command:
        """Having chosen its ground, it looks round again only when a monster moves or falls."""
        scene = resource(Today).day, here(), foes()
        if scene == self._stand and (act := tactics.go_on()):
            return act
        command = tactics.command()
        self._stand = scene if tactics.stands_fast else None
        return command

    def _is_hunted(self) -> bool:
        return bool(foes()) and any(is_attack(use) for each in Night().threats(here()).values() for use in each.uses)

    def _walk(self, way: list[HexPos]) -> Command:
        """It stops short where the day would else end on ground that does harm."""
        mover = party_mover()
        costs = walk_costs([here(), *way])
        today = [here(), *way[: days_along(costs, mover.points, mover.rested, usual_movement()).count(0)]]
        losses = [loss_by_resting(pos) + _LOSS_PER_STEP * steps for steps, pos in enumerate(reversed(today))]
        short = min(range(len(today) - mover.rested), key=losses.__getitem__, default=0)
        return _walk_or_wait(way[-1] if not short or len(today) > len(way) else today[-1 - short])

    def _should_camp(self, days_left: float) -> bool:
        """It needs the fewest camps if it makes them where there is most to find."""
        supplies, found, health = stores().supplies, forage_at(here()), health_share(the_party())
        if not day_is_fresh() or loss_by_resting(here()) > found or self._is_hunted():
            return False
        # In a hurry, it goes hungry for the last few days.
        fast = _HUNGRY_HEALTH * (health - 0.3) / max(1, rules().table(DayRule).hunger) if self._spare_days < 2 else -2
        if supplies + fast < days_left and found >= 2 and supplies <= 2 * (found - 2) + max(0, self._spare_days / 3):
            return True
        # Days in hand are best spent on coming to the next fight whole and fed.
        wanted = 0.5 if self._spare_days < 2.5 else 0.9
        return self._spare_days > 1 and supplies + found > 2 and (health < wanted or (wanted > 0.5 and supplies < 4))

    def _detour(self, goal: HexPos) -> HexPos | None:
        view, worthwhile = outlook(), []
        allowance = max(2.5, min(7, 1.5 + self._spare_days * 0.7))
        for tile, pos, site in sites_within(_LOOKS_AROUND):
            lair = rules().site[site.id].own(SiteKeys).spawns_every
            fresh = is_known(pos) and pos != here() and not esper.has_component(tile, Visited)
            if fresh and not (lair and health_share(the_party()) < 0.75):
                there, way = view.at(view.from_party, pos), view.way_to(goal)
                extra = there + view.at(way, pos) - view.at(way, here())
                if extra <= allowance and (days_until_blight(pos) or 0) > there / 4 + 1 and pos not in self._tried:
                    worthwhile.append((there + extra, pos))
        return next((pos for _, pos in sorted(worthwhile) if known_route(pos)), None)


def _walk_or_wait(goal: HexPos) -> Command:
    """The day ends if the party is there already, or if a monster keeps it from coming nearer."""
    return WalkTo(goal) if len(known_route(goal) or ()) > 1 else EndDay()
