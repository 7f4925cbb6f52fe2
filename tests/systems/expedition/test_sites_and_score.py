"""Lairs, rumours, offers and the score."""

import esper
import pytest

from components import Ending, Fog, Site
from components.expedition import Choose, Encounter, EndDay, RunEnded, Visited, WalkTo
from systems import add_tile, emit, has_resource, is_known, resource, tile_at
from systems.actors import hurt
from systems.expedition import days_until_blight, here, heroes, monsters, next_beacon, options, stores
from systems.expedition.party import gear
from tests.support.meadow import EAST, meadow, put_site

STILL = "blight.grace = 99\n" + "".join(f"monster.{kind}.movement = 0\n" for kind in ("boar", "bandit"))


def event(choice):
    return f'mod.replaces = ["event"]\nevent.it.at = ["ruin"]\nevent.it.choice.go = {{ text = "Go", {choice} }}\n'


def test_a_lair_breeds_every_third_day_up_to_its_brood_and_not_once_it_is_cleared(mod):
    game = meadow(mod, STILL)
    lair, counts = put_site("lair", EAST * 3), []
    for day in range(9):
        game.play(EndDay())
        counts.append(len(monsters()))
        for monster, pos in monsters().items():
            if pos == lair:
                esper.add_component(monster, lair.ring(1)[day % 6 // 3])
    assert (counts[2], counts[5], counts[8]) == (1, 2, 2)
    for monster in monsters():
        esper.delete_entity(monster, immediate=True)
    esper.add_component(tile_at(lair), Visited("den", (), used_up=True))
    game.play(*[EndDay()] * 4)
    assert monsters() == {}


def test_rumours_mark_the_unknown_sites_that_lie_least_out_of_the_way(mod):
    game = meadow(mod, event("success.rumors = 2") + "beacons.out = [1, 1.2]")
    start, goal = here(), next_beacon()
    on_the_way = start.line_to(goal)
    places = [on_the_way[9], on_the_way[13], start - (on_the_way[9] - start)]
    for pos in places:
        add_tile(pos, "grass", Site("village"))
    game.play(WalkTo(put_site("ruin", EAST)), Choose(".go"))
    assert [all(map(is_known, pos.spiral(1))) for pos in places] == [True, True, False]


def test_an_offer_is_an_item_that_the_party_lacks_and_is_sold_once(mod):
    game = meadow(mod, event("price.gold = 2, success.offer = 1, stay = true"))
    gear().append("rope")
    game.play(WalkTo(ruin := put_site("ruin", EAST)))
    offers = esper.component_for_entity(tile_at(ruin), Visited).offers
    assert (len(set(offers)), {"rope", "boat"} & set(offers)) == (3, set())
    game.play(Choose(".go"), Choose(".go"))
    assert (gear(), stores().gold, options()[0].barred) == (["rope", offers[0]], 3, "You have it.")


@pytest.mark.parametrize("cause", ["won", "blight"])
def test_the_score_counts_land_heroes_gold_and_for_a_win_the_days_to_spare(mod, cause):
    game = meadow(mod, "difficulty.normal.score = 2")
    hurt(heroes()[0], 99, "mishap")
    emit(RunEnded(cause, ""))
    game.settle()
    assert (len(resource(Fog).known), days_until_blight(here()), has_resource(Encounter)) == (61, 5, False)
    assert resource(Ending).score == 2 * (61 // 4 + 2 * 60 + 5 * 2 + (600 + 25 * 5) * (cause == "won"))
