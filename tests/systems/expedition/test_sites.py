"""Sites and their events."""

import esper
import pytest

from components import Fog, HexPos, Site, UserError
from components.expedition import AllStrike, Choose, Encounter, EventRule, Visited, WalkTo
from game import Game
from systems import add_tile, has_resource, is_known, resource, set_state, tile_at
from systems.expedition import here, monsters, next_beacon, options, stores
from tests.support.desk import Desk
from tests.support.meadow import EAST, MEADOW, arena, last_notice, put_site
from tests.support.mod_loading import rules_of
from tests.support.probes import stop_view
from tests.support.run_state import choose_for_event, gear
from tests.support.user import texts
from tests.support.worlds import world_of

OWN_EVENT = """
mod.replaces = ["event"]
party.gold = 5
[event.bridge]
at = ["ruin"]
choice.cross = { text = "Cross", skill = "wits", slots = 4, need = 3, success.gold = 1, stay = true }
choice.trade = { text = "Trade", price.gold = 2, success = { item = "rope", seed = "moat", reveal = 7 } }
"""


def only_event(choice):
    """Returns rules in which a ruin has one event, whose only choice is "go" with these TOML keys."""
    return f'mod.replaces = ["event"]\nevent.it.at = ["ruin"]\nevent.it.choice.go = {{ text = "Go", {choice} }}\n'


def put_ruin(step=EAST):
    """Places a ruin that the leg has chosen for an event."""
    pos = put_site("ruin", step)
    choose_for_event(pos)
    return pos


def test_an_event_is_data_that_a_modder_can_write(mod):
    game = arena(mod, OWN_EVENT)
    ruin = put_ruin()
    game.play(WalkTo(ruin), Choose(".trade"), Choose("leave"), WalkTo(ruin))
    assert stores().gold == 3
    assert gear() == ["rope"]
    assert stores().seeds[4:] == ["moat"]
    assert resource(Fog).known >= set(ruin.spiral(7))
    assert last_notice() == "There is nothing more here."


def test_a_site_that_no_leg_has_chosen_is_scenery_and_one_with_an_event_stops_a_walk(mod):
    game = arena(mod, OWN_EVENT)
    put_site("ruin", EAST)
    chosen = put_ruin(EAST * 2)
    game.play(WalkTo(here() + EAST * 4))
    assert here() == chosen
    assert resource(Encounter).site == chosen


def test_the_blight_ruins_a_site(mod):
    game = arena(mod)
    ruin = put_ruin()
    set_state([ruin], "blighted")
    game.play(WalkTo(ruin))
    assert not has_resource(Encounter)
    assert last_notice() == "The Blight has ruined this place."


def test_a_modders_mistakes_in_an_event_are_named(mod):
    mistakes = OWN_EVENT.replace('"rope"', '"rop"').replace("need = 3", "need = 5").replace('"ruin"', '"ruins"')
    with pytest.raises(UserError, match=r'(?s)mean "ruin".*cross: it needs 5 of only 4.*success.item: .*mean "rope"'):
        rules_of(mod(mistakes))


@pytest.mark.slow
@pytest.mark.parametrize("focus", [0, 1])
def test_the_odds_shown_at_a_site_are_the_odds_observed(mod, focus):
    rules = OWN_EVENT.replace("party.gold = 5", "party.most_focus = 1\nclass.plain.wits = 0.58")
    desk = Desk([mod(MEADOW, "meadow.toml"), mod(rules)], "expedition")
    desk.game.play(WalkTo(put_ruin()))
    stores().focus = focus
    if focus:
        desk.click_button("Spend 0 of 1 Focus: each makes one slot certain")
    (percentage,) = [text for text in texts(desk.button("Cross")) if text.endswith("%")]
    promised = int(percentage.removesuffix("%")) / 100
    stop_view(desk)
    successes = 0
    for _ in range(1500):
        stores().focus = focus
        desk.game.play(Choose(".cross", focus))
        successes += sum(resource(Encounter).rolls[0].slots) >= 3
    assert 0.1 < promised < 0.9
    assert successes / 1500 == pytest.approx(promised, abs=0.04)


def test_an_events_monster_appears_on_the_map_and_its_victory_is_paid_when_it_falls(mod):
    game = arena(mod, only_event('success.monster = "boar", victory.offer = 1') + "monster.boar.health = 5")
    ruin = put_ruin()
    game.play(WalkTo(ruin), Choose(".go"))
    (pos,) = monsters().values()
    assert pos.distance(here()) == 1
    assert resource(Encounter).report == ["Great boar: it is upon you!"]
    game.play(Choose("leave"), WalkTo(ruin))
    assert not has_resource(Encounter)
    assert gear() == []
    game = Game.load(game.save())
    game.play(AllStrike(pos))
    visit = esper.component_for_entity(tile_at(ruin), Visited)
    assert gear() == [visit.offers[0]]
    assert visit.used_up
    assert resource(Encounter).over


def test_rumours_mark_the_unknown_sites_that_lie_least_out_of_the_way(mod):
    game = arena(mod, only_event("success.rumors = 2"))
    unknown = [pos for pos in here().ring(12) if not any(map(is_known, pos.spiral(1)))]
    unknown.sort(key=next_beacon().distance)
    places = [unknown[0], unknown[1], unknown[-1]]
    for pos in places:
        add_tile(pos, "grass", Site("village"))
    game.play(WalkTo(put_ruin()), Choose(".go"))
    assert [all(map(is_known, pos.spiral(1))) for pos in places] == [True, True, False]


def test_an_offer_is_an_item_that_the_party_lacks_and_is_sold_once(mod):
    game = arena(mod, only_event("price.gold = 2, success.offer = 1, stay = true") + "party.gold = 5")
    gear().append("rope")
    ruin = put_ruin()
    game.play(WalkTo(ruin))
    offers = esper.component_for_entity(tile_at(ruin), Visited).offers
    assert len(set(offers)) == 3
    assert {"rope", "boat"}.isdisjoint(offers)
    game.play(Choose(".go"), Choose(".go"))
    assert gear() == ["rope", offers[0]]
    assert stores().gold == 3
    assert options()[0].barred == "You have it."


def test_there_is_no_boathouse_on_dry_land(mod):
    game = arena(mod, "event.boathouse.weight = 1000000")
    ruin = put_ruin()
    game.play(WalkTo(ruin))
    assert esper.component_for_entity(tile_at(ruin), Visited).event != "boathouse"


def test_no_event_of_the_base_game_deals_in_food_gold_or_focus():
    choices = [choice for rule in rules_of().entries(EventRule).values() for choice in rule.choice.values()]
    results = [result for choice in choices for result in (choice.success, choice.failure, choice.victory)]
    assert len(choices) > 20
    assert not any(choice.price for choice in choices)
    for result in results:
        assert result.model_fields_set.isdisjoint({"supplies", "gold", "focus"})


@pytest.mark.slow
def test_no_site_stands_where_nobody_can_go():
    land = world_of(seed="3").generate(HexPos(-150, -150), 300, 300)
    terrains = land.rules.terrain
    sites = {pos: site.id for pos, site in land.attached[Site].items() if all(map(land.holds, pos.neighbors()))}
    towers = [pos for pos, site in sites.items() if site == "watchtower"]
    assert len(towers) > 20
    assert all(terrains[land.terrain_at(pos)].passable for pos in sites)
    assert all(any(terrains[land.terrain_at(near)].passable for near in pos.neighbors()) for pos in towers)
