"""A hex's tooltip. Its summary has at most three lines, and the key I adds the details."""

from collections.abc import Iterator
from itertools import islice

import esper

from components import Column, Gap, HexPos, Icon, Label, Row, Site, Widget, column, row
from components.actors import ActionRule, ConditionRule
from components.expedition import DayRule, FightRule, Guardian, SiteKeys
from components.expedition.view_state import Aim
from systems import cached_until_change, cell_at, key_label, resource, rules, terrain_at, tile_at, try_resource
from systems.actors import (
    PushEffect,
    action_range,
    actions_of,
    conditions_of,
    describe_condition,
    kind_name,
    rule_of,
    stat,
    step_cost,
)
from systems.expedition.rules.beacons import describe_rite, rite_is_met, rite_of
from systems.expedition.rules.boons import describe_reward
from systems.expedition.rules.days import forage_at
from systems.expedition.rules.descriptions import base_power, describe_action, pluralize
from systems.expedition.rules.encounters import is_scenery, is_used_up
from systems.expedition.rules.queries import beacon_at, known_monsters, the_party, villages
from systems.expedition.rules.stats import ground_values
from systems.expedition.rules.veins import blight_damage, days_until_blight, veins
from systems.expedition.view.preview import Preview
from systems.land import land_facts

_SUMMARY_LINES = 2
_VILLAGE_FATE_TEXTS = {"saved": "You saved it.", "lost": "The Blight has taken it."}


@cached_until_change
def tile_summary(pos: HexPos) -> Widget | None:
    """Returns the name of the most important thing on a hex, and up to two lines about it.

    While the player aims, the map shows the result, so the summary only explains a result that may surprise.
    """
    preview = try_resource(Preview)
    if resource(Aim).armed:
        return _explain_aim(preview) if preview else None
    monster = _monster_at(pos)
    landmark = _describe_landmark(pos)
    if monster:
        name = f"{kind_name(monster)}, guardian" if esper.has_component(monster, Guardian) else kind_name(monster)
        title = row(Label(name, "heading", "danger", lines=1))
        lines = [_sentence(rule_of(monster).text)]
    elif landmark:
        name, text = landmark
        title = row(Label(name, "heading", lines=1))
        lines = [_sentence(text)]
    else:
        title = _ground_title(pos)
        lines = [Label(fact, "small", lines=1) for fact in islice(_ground_facts(pos), _SUMMARY_LINES)]
    more = row(Label("More", "small", "faint"), key_label("details"), dense=True)
    return column(row(title, Gap(6), more), *lines, dense=True)


def tile_details(pos: HexPos) -> Column:
    """Returns the expedition's lines for the whole tooltip, about a hex's landmark, its monster and its ground."""
    lines = []
    landmark = _describe_landmark(pos)
    if landmark:
        name, text = landmark
        lines += [Label(name, "heading", lines=1), Label(text, "small", "accent")]
    monster = _monster_at(pos)
    if monster:
        lines += _monster_lines(monster)
    lines += [Label(fact, "small", "quiet") for fact in _rule_facts(pos)]
    return column(*lines, dense=True)


def _explain_aim(preview: Preview) -> Widget | None:
    """Says why a click would be refused, or why a combat move would do more or less than its button says."""
    if preview.barred:
        return Label(preview.barred, "small", "danger")
    lines = []
    for use in preview.after.uses:
        usual_power = base_power(use.action, rule_of(use.actor), use.actor)
        change = use.power - usual_power if usual_power and not use.check else 0
        if change:
            lines.append(f"High ground or a weakness: +{change}" if change > 0 else f"Cover or armour: −{-change}")
        push = rules().entries(ActionRule)[use.action].success.find(PushEffect)
        if push and push.push:
            lines.append(push.in_vain(use.target) or "")
    labels = [Label(line, "small") for line in lines if line]
    return column(*labels, dense=True) if labels else None


def _sentence(text: str) -> Label:
    return Label(text, "small", lines=_SUMMARY_LINES)


def _monster_at(pos: HexPos) -> int | None:
    return next((monster for monster, monster_pos in known_monsters().items() if monster_pos == pos), None)


def _describe_landmark(pos: HexPos) -> tuple[str, str] | None:
    """Returns the name of the beacon, village, vein or site with an event on a hex, and a sentence about it."""
    beacon = beacon_at(pos)
    village = villages().get(pos)
    tile = tile_at(pos) or 0
    site = esper.try_component(tile, Site)
    if beacon:
        rite = rite_of(beacon)
        if rite and not (beacon.lit or rite_is_met(pos, beacon)):
            return "Beacon", f"It needs {describe_rite(rite)}."
        return "Beacon", "You have lit it." if beacon.lit else "Step on it to light it. That step is free."
    if village:
        reward = f"Gives {describe_reward(village.boon)}" if village.boon else "Gives a higher final score."
        return village.name, _VILLAGE_FATE_TEXTS.get(village.fate, reward)
    if any(vein.ahead and vein.behind[-1] == pos for vein in veins().values()):
        return "Vein of Blight", "It crawls along its line each night. Water, rock and hills slow it."
    if site and days_until_blight(pos) != 0:
        text = rules().site[site.id].own(SiteKeys).text
        if text and not (is_scenery(tile) or is_used_up(pos)):
            return rules().site.name_of(site.id), text
    return None


def _ground_title(pos: HexPos) -> Row:
    """Returns the name of a hex's terrain, and what the party would pay to step on the hex."""
    cost = step_cost(the_party(), pos)
    name = Label(rules().terrain.name_of(terrain_at(pos)), "heading", "text", lines=1)
    price = row(Icon("icon_movement", 15), Label(f"{cost:g}", "heading", "text"), dense=True) if cost else None
    return row(name, price)


def _ground_facts(pos: HexPos) -> Iterator[str]:
    """Yields short lines about a hex's ground, the most important first."""
    cell = cell_at(pos)
    yield from land_facts(pos)
    if not step_cost(the_party(), pos):
        yield "Bars your way"
    yield from _rule_facts(pos)
    if cell.site:
        yield f"{rules().site.name_of(cell.site)}: nothing here for you"


def _rule_facts(pos: HexPos) -> Iterator[str]:
    """Yields a short line for each thing that a hex's ground does to the Blight, to a fight and to foraging."""
    cell = cell_at(pos)
    ground = ground_values(cell)
    days = days_until_blight(pos)
    facts = {
        f"A vein comes in {pluralize(days or 0, 'day')}": days,
        "A night here wounds you": days == 0 and blight_damage(stat(the_party(), "blight_ward")),
        "Speeds a vein": days != 0 and ground.blight < 1,
        "Slows a vein": days != 0 and ground.blight > 1,
        f"A push into it does {pluralize(ground.hazard, 'wound')}": ground.hazard > 0,
        "High ground: +1 wound": ground.vantage > 0 and cell.passable(rules()),
        "Cover from shots": ground.cover > 0,
        f"Forage: {forage_at(pos)}": rules().table(DayRule).eats and step_cost(the_party(), pos),
    }
    yield from (fact for fact, applies in facts.items() if applies)


def _monster_lines(monster: int) -> Iterator[Label]:
    """Yields the tooltip's lines about a monster: its name, movement, sight, combat moves and status conditions."""
    rule = rule_of(monster)
    actions = rules().entries(ActionRule)
    movement = "It stands fast" if esper.has_component(monster, Guardian) else f"It moves {rule.movement}"
    yield Label(kind_name(monster), "heading", "danger", lines=1)
    yield Label(f"{movement}, and sees {rule.sight}. {rule.text}".strip(), "small")
    for action in _actions_with_default_blow(monster):
        # Moves that a monster uses on itself, such as healing, are not listed if it has a `text`, which should describe
        # them already. Moves marked `idle` are always listed.
        is_own = action in rule.actions
        is_in_text = is_own and rule.text and actions[action].target == "self" and not actions[action].idle
        if not is_in_text:
            yield Label(describe_action(action, base_power(action, rule, monster)), "small", "quiet")
    for condition in conditions_of(monster):
        name = rules().entries(ConditionRule).name_of(condition)
        yield Label(f"{name}: {describe_condition(condition)}", "small", "accent")


def _actions_with_default_blow(monster: int) -> list[str]:
    """Returns a monster's combat moves, plus the default attack `fight.blow` if it has no melee attack of its own."""
    actions = rules().entries(ActionRule)
    own_actions = actions_of(monster)
    has_melee = any(
        actions[action].target == "enemy" and 1 in action_range(monster, action) and not actions[action].stands
        for action in own_actions
    )
    blow = rules().table(FightRule).blow
    if blow and blow in actions and not has_melee:
        return [*own_actions, blow]
    return own_actions
