"""The panel of the debug overlay "explain" that says which `[change]` rules will fire on the hovered tile."""

from collections.abc import Iterator
from dataclasses import replace

import esper
import numpy as np

from components import HexPos, Hover, Landmarks, Rules, Turn
from components.features import Changed, Reverts
from components.rules import ChangeRule
from components.ui.view_state import Viewer
from components.ui.widgets import Label, Panel, fact_table
from systems import Tiles, cached, in_world, resource, rules, tile_at
from systems.debug.birth_explanation import failed_chance, first_unmet_condition
from systems.debug.diagrams import diagram_panel, is_diagram_shown
from systems.debug.explanation import is_only_remembered, is_unseen
from systems.land.ground_view import ground_effect_lines
from systems.terrain.changes import evaluate_change, furthest_reach, in_period
from systems.terrain.places import join_with_or
from systems.terrain.tile_grid import coming_change_at, current_tile_grid, protected_hexes, read_land
from systems.view.viewer import faction_fog, hiding_fog, shown_cell

_MAX_VERDICTS_LISTED = 10


def changes_panel() -> Panel | None:
    """Returns a panel on the hovered tile's last terrain change, and on what each `[change]` rule will do there.

    Returns None if the "explain" overlay is off, no tile is hovered, or there is nothing to report.
    """
    pos = resource(Hover).tile
    if pos is None or not is_diagram_shown("explain") or is_only_remembered(pos):
        return None
    fog = hiding_fog()
    sight = (frozenset(fog.in_view), len(fog.known)) if fog else None
    return _cached_changes_panel(pos, tuple(ground_effect_lines(shown_cell(pos))), sight)


@cached(Rules, Tiles, Turn, Landmarks, Viewer, max_size=1)
def _cached_changes_panel(pos: HexPos, ground_lines: tuple[Label, ...], sight: object) -> Panel | None:
    """Builds the panel that says which `[change]` rule fires on a hex this turn, and why the others do not.

    `sight` stands for what the viewer sees, which the cache cannot track by itself.
    """
    rule_ids_by_verdict: dict[str, list[str]] = {}
    for rule_id, verdict in _change_verdicts(pos):
        rule_ids_by_verdict.setdefault(verdict, []).append(rule_id)
    # A faction may not have been watching when the tile last changed.
    last_change = None if faction_fog() else _describe_last_change(pos)
    if not (rule_ids_by_verdict or last_change or ground_lines):
        return None
    # Sort the rule that fires to the top. Rules that apply only to other terrains go last, as the least interesting.
    verdicts = sorted(
        rule_ids_by_verdict, key=lambda verdict: (not verdict.startswith("fires"), verdict.startswith("needs to be"))
    )
    rows = [
        (", ".join(rule_ids_by_verdict[verdict]), Label(verdict, "small", lines=2))
        for verdict in verdicts[:_MAX_VERDICTS_LISTED]
    ]
    unlisted = [rule_id for verdict in verdicts[_MAX_VERDICTS_LISTED:] for rule_id in rule_ids_by_verdict[verdict]]
    footer = Label(f"Nor do these fire: {', '.join(unlisted)}", "quiet", lines=3) if unlisted else None
    panel = diagram_panel(
        f"Changes in turn {resource(Turn).number}", last_change, fact_table(*rows), footer, *ground_lines
    )
    return replace(panel, anchor="left")


def _describe_last_change(pos: HexPos) -> str | None:
    """Returns text on which `[change]` rule last altered a tile and when it reverts, or None if none has altered it."""
    tile = tile_at(pos) or 0
    changed = esper.try_component(tile, Changed)
    if changed is None:
        return None
    event = f'The change "{changed.rule}" fired here' if changed.rule else "A change's time ran out here"
    text = f"{event} in turn {changed.turn}."
    reverts = esper.try_component(tile, Reverts)
    if reverts:
        text += "".join(f" It is {terrain} again after turn {turn}." for terrain, turn in reverts.steps)
    return text


def _change_verdicts(pos: HexPos) -> Iterator[tuple[str, str]]:
    """Yields the id of each `[change]` rule, with a phrase that says that it fires on a hex this turn, or why not."""
    is_winner_secret = faction_fog() and _looks_into_fog(pos, furthest_reach(rules().change.values()))
    coming_change = None if is_winner_secret else coming_change_at(pos)
    winner = coming_change[0] if coming_change else None
    for rule_id, rule in rules().change.items():
        # The base game keeps several rules at a chance of 0 for mods to switch on, and they would crowd out the rest.
        if rule.chance and not rule.at_birth:
            yield rule_id, "fires this turn" if rule_id == winner else _why_not_fired(rule_id, rule, pos, winner)


def _why_not_fired(rule_id: str, rule: ChangeRule, pos: HexPos, winner: str | None) -> str:
    """Returns a phrase that says why a `[change]` rule does not fire on a hex this turn, such as "only during winter".

    `winner` is the id of the rule that does fire there, if any.
    """
    turn = resource(Turn).number
    land = read_land([pos], rule.reach)
    center = (rule.reach, rule.reach)
    if rule.during is not None and not in_period(rules(), rule.during, turn):
        return f"only during {join_with_or(rule.during)}"
    if rule.on is not None and not land.matches(*rule.on)[center]:
        return f"needs to be on {join_with_or(rule.on)}"
    if _looks_into_fog(pos, rule.reach):
        return "looks at land that you have not seen"
    unmet = first_unmet_condition(rule, land, pos)
    if unmet:
        return unmet
    chance = failed_chance(rule_id, land, pos, turn)
    if chance:
        return f"suits, but its {chance} chance fails"
    only_center = np.pad([[True]], rule.reach)
    would_fire = len(evaluate_change(rule_id, land, only_center, turn, protected_hexes()).qs)
    if would_fire and winner:
        return f"loses to {winner}, written later"
    if would_fire and faction_fog():
        return "fires, unless it loses to a rule that looks out of sight"
    if len(evaluate_change(rule_id, land, only_center, turn, protect=False).qs):
        return "would close ground that must stay open"
    if rule.spacing > 1:
        return f"suits, but has a rival nearer than {rule.spacing}"
    return "would leave it as it is"


def _looks_into_fog(pos: HexPos, reach: int) -> bool:
    """Returns whether a rule that looks `reach` hexes from `pos` could tell the viewer something that it cannot see."""
    reads_ungrown_land = current_tile_grid().ungrown_land is not None
    for near in pos.spiral(reach):
        if in_world(near) and is_only_remembered(near):
            return True
        if reads_ungrown_land and is_unseen(near):
            return True
    return False
