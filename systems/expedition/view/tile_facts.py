"""What the hovered tile means to the party."""

from collections.abc import Iterator

import esper

from components import Column, HexPos, Label, Site, column
from components.actors import ActionRule, ConditionRule
from components.expedition import DayRule, FightRule, Guardian, SiteKeys, Visited
from systems import cell_at, rules, tile_at
from systems.actors import action_range, actions_of, conditions_of, describe_condition, kind_name, rule_of, step_cost
from systems.expedition.rules.days import forage_at
from systems.expedition.rules.descriptions import base_power, describe_action, pluralize
from systems.expedition.rules.encounters import is_scenery
from systems.expedition.rules.queries import beacon_at, known_monsters, the_party, villages
from systems.expedition.rules.stats import ground_values
from systems.expedition.rules.veins import days_until_blight
from systems.expedition.view.boon_cards import about_boon

_FATES = {"threatened": "", "saved": "You saved it.", "lost": "The Blight has taken it."}


def tooltip(pos: HexPos) -> Column:
    monsters = [monster for monster, at in known_monsters().items() if at == pos]
    about = _about_monster(monsters[0]) if monsters else _about_ground(pos)
    return column(*_about_landmark(pos), *about, dense=True)


def _about_ground(pos: HexPos) -> Iterator[Label]:
    cell = cell_at(pos)
    ground = ground_values(cell)
    traits = {
        "cover from shots": ground.cover > 0,
        "high ground": ground.vantage > 0 and cell.passable(rules()),
        f"a push into it does {pluralize(ground.hazard, 'wound')}": ground.hazard > 0,
        f"forage {forage_at(pos)}": rules().table(DayRule).eats and step_cost(the_party(), pos),
        "speeds a vein": ground.blight < 1,
        "slows a vein": ground.blight > 1,
    }
    text = ", ".join(trait for trait, holds in traits.items() if holds)
    if text:
        yield Label(text.capitalize(), "small", "quiet")
    days = days_until_blight(pos)
    if days:
        yield Label("The vein comes tonight" if days == 1 else f"The vein comes in {days} days", "small", "blight")


def _about_landmark(pos: HexPos) -> Iterator[Label]:
    beacon = beacon_at(pos)
    village = villages().get(pos)
    tile = tile_at(pos) or 0
    site = esper.try_component(tile, Site)
    if beacon:
        yield Label(f"Beacon {beacon.number + 1}: {'lit' if beacon.lit else 'stand on it to light it'}", "heading")
    elif village:
        yield Label(village.name, "heading", lines=1)
        reward = f"Save it: {about_boon(village.boon)}" if village.boon else "Save it for score."
        yield Label(_FATES[village.fate] or reward, "small", "accent")
    elif site and days_until_blight(pos) != 0:
        visit = esper.try_component(tile, Visited)
        is_empty = is_scenery(tile) or (visit and visit.used_up)
        text = "Nothing here for you." if is_empty else rules().site[site.id].own(SiteKeys).text
        if text:
            yield Label(text, "small", "accent")


def _about_monster(monster: int) -> Iterator[Label]:
    rule = rule_of(monster)
    actions = rules().entries(ActionRule)
    moves = "It stands fast" if esper.has_component(monster, Guardian) else f"It moves {rule.movement}"
    yield Label(kind_name(monster), "heading", "danger", lines=1)
    yield Label(f"{moves}, and sees {rule.sight}. {rule.text}".strip(), "small")
    own = actions_of(monster)
    has_melee = any(
        actions[key].target == "enemy" and 1 in action_range(monster, key) and not actions[key].stands for key in own
    )
    blow = rules().table(FightRule).blow
    for action in [*own, blow] if blow and blow in actions and not has_melee else own:
        # A monster's own text tells of what it does to itself.
        if actions[action].target != "self" or actions[action].idle or not rule.text:
            yield Label(describe_action(action, base_power(action, rule)), "small", "quiet")
    for name in conditions_of(monster):
        yield Label(f"{rules().entries(ConditionRule).name_of(name)}: {describe_condition(name)}", "small", "accent")
