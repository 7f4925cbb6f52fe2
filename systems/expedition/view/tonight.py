"""The forecast: what the night would bring, and which hexes are unsafe."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import esper

from components import Border, Ending, HexPos, Icon, Label, Layout, Panel, Wash, column, reachable, row
from components.actors import ActionRule, Hit, Use
from components.expedition import FightRule, Guardian, Intent
from components.expedition.run_view import Aim, Preview
from components.ui.looks import Shape
from components.ui.widgets import Widget
from systems import has_resource, inbox, is_known, resource, rules, set_resource
from systems.actors import StepCost, actions_of, kind_name, results_of
from systems.actors.actions import range_of
from systems.actors.applying import taken_by
from systems.actors.turns import turn_is_ending
from systems.actors.vision import in_line_of_sight
from systems.core.mail import Mail
from systems.core.pondering import pondering
from systems.core.tiles import cell_at, supposing
from systems.expedition.beacons import unlit_beacons
from systems.expedition.blight import days_until_blight
from systems.expedition.fights.breaking_away import break_check, breaks_along, parting_blow, winded_of
from systems.expedition.fights.night import Night, is_attack
from systems.expedition.monsters import monsters_in_view
from systems.expedition.party import here, party_mover, the_party
from systems.expedition.view.aim import bid
from systems.expedition.view.arrows import arrow
from systems.expedition.view.ghost import WIDTH, Ghost
from systems.expedition.view.hero_moves import MovePreview, in_a_fight, movements
from systems.expedition.view.move_words import odds_line, outcome_lines
from systems.expedition.view.night_harm import are_fatal, tolls_at
from systems.expedition.walking import known_route
from systems.expedition.words import percent

_MOST_LISTED = 3


@dataclass(frozen=True)
class Tonight:
    """`unsafe` are the hexes within today's walk on which the party would be attacked.

    The rest is for the end of the route that is pointed at: `warning` is what that route says of it.
    """

    basis: object = None
    unsafe: tuple[HexPos, ...] = ()
    shapes: tuple[Shape, ...] = ()
    content: Widget | None = None
    warning: str = ""
    attacks: dict[int, Use] = field(default_factory=dict)


class TonightSystem(esper.Processor):
    """Reads the Preview, the Ghost, and any event, since any may change the forecast. Writes Tonight."""

    def __init__(self) -> None:
        self._stale = False

    def process(self, dt: float) -> None:
        kept, preview, ghost = resource(Tonight), resource(Preview), resource(Ghost)
        if not _is_wanted():
            if kept.basis:
                set_resource(Tonight())
            return
        self._stale |= bool(inbox(object)) or not kept.basis
        # One command sets off many events, and the forecast is too dear to make for each.
        if not resource(Mail).settled:
            return
        moving = bool(resource(MovePreview).uses)
        walking = in_a_fight() and preview.route and not (resource(Aim).armed or moving)
        route = preview.route[: preview.days.count(0) + 1] if walking else (here(),)
        basis, stale, self._stale = (route, ghost.basis, moving, bid(), resource(Layout)), self._stale, False
        if stale or basis != kept.basis:
            with pondering():
                unsafe = unsafe_hexes() if stale else kept.unsafe
                with supposing(ghost.cells):
                    forecast = _forecast(route, bool(ghost.cells), moving, unsafe)
            set_resource(replace(forecast, basis=basis, unsafe=unsafe))


def unsafe_hexes() -> tuple[HexPos, ...]:
    night, ground, mover = Night(), StepCost.of(the_party()), party_mover()
    within = reachable(here(), mover.points, lambda pos: ground(pos) if is_known(pos) else None, ground.crossing)
    ends = {*within, *(here().neighbors() if mover.rested else ())}
    routes = (route for pos in sorted(ends) if is_known(pos) and (route := known_route(pos)) and route[-1] == pos)
    threats = ((route[-1], night.threats(route[-1], _winded(route))) for route in routes)
    return tuple(
        pos for pos, intents in threats if any(is_attack(use) for each in intents.values() for use in each.uses)
    )


def shapes() -> Iterator[Shape]:
    tonight = resource(Tonight)
    if not resource(Ghost).basis:
        yield Wash(tonight.unsafe, "unsafe", 0.6, striped=True)
        yield Border(tonight.unsafe, "unsafe", 2)
    yield from tonight.shapes


def panel() -> Panel | None:
    content = resource(Tonight).content
    return Panel(content, "top-right", WIDTH, filled=True, solid=False) if content else None


def unseen_danger(pos: HexPos) -> str:
    """A guardian never moves, so the party knows where it is after it has passed out of view."""
    for monster, (at, _) in esper.get_components(HexPos, Guardian):
        near = any(at.distance(pos) in range_of(monster, action) for action in actions_of(monster))
        if near and is_known(at) and monster not in monsters_in_view() and in_line_of_sight(at, pos):
            return f"in reach of the {kind_name(monster).lower()}"
    return ""


def _is_wanted() -> bool:
    if has_resource(Ending) or turn_is_ending():
        return False
    return in_a_fight() or any(toll.is_harmful for toll in tolls_at(here()))


def _winded(route: Sequence[HexPos]) -> list[int]:
    return winded_of([monster for monster, _ in breaks_along(route)])


def _forecast(route: tuple[HexPos, ...], planted: bool, moving: bool, unsafe: tuple[HexPos, ...]) -> Tonight:
    night, end, breaks = Night(), route[-1], breaks_along(route)
    intents = night.forecast(end, _winded(route))
    uses = [use for intent in intents.values() for use in intent.uses]
    attacks = {use.actor: use for use in uses if is_attack(use)}
    tolls = tolls_at(end)
    harms = [toll for toll in tolls if toll.is_harmful]
    lurking = unseen_danger(end) if end != here() else ""
    attacked = bool(harms or attacks or lurking)
    is_lost = are_fatal(tolls) or any(days_until_blight(pos) == 1 for pos in unlit_beacons() if pos != end)
    where = "if it all grows" if planted else "as it stands" if moving else "here" if end == here() else "there"
    verdict = "you lose" if is_lost else "unsafe" if attacked else "safe"
    lines: list[Widget | None] = [
        Label(f"Tonight, {where}: {verdict}", "heading", "good" if verdict == "safe" else "danger")
    ]
    if len(blows := list(map(results_of, attacks.values()))) > 1:
        usual = sum(each.chance * each.wounds for results in blows for each in results)
        worst = sum(max(each.wounds for each in results) for results in blows)
        lines.append(Label(f"Usually {usual:.1f} wounds, at worst {worst}.", "small", "danger"))
    lines += [Label("The healthiest hero takes each blow.", "code", "quiet")] * bool(attacks and not planted)
    lines += [Label(f"It is {lurking}.", "small", "danger")] * bool(lurking)
    if not attacked and end != here():
        lines.append(Label("From those now in view.", "small", "quiet"))
    lines += [Label(toll.text, "small", "danger") for toll in harms]
    if end != here() and here() in unsafe:
        lines.append(Label("Where you stand is unsafe.", "small", "danger"))
    warnings = [lurking or "unsafe tonight"] * attacked
    for monster, pos in breaks[:_MOST_LISTED]:
        odds = percent(break_check(pos).odds(break_check(pos).useful_focus(bid())))
        warnings.append(f"break away {odds}")
        blow = parting_blow(monster, pos)
        drops = rules().table(FightRule).flee_drops
        price = f"It costs {drops} food. " * bool(drops)
        lines += [Label(f"{price}{odds} to shake off {kind_name(monster).lower()}, or else a blow:", "small", "danger")]
        lines += [odds_line([blow], [0], "slot_hit")] if blow else []
    for use in uses if planted or not resource(Ghost).basis else ():
        about = list(_about(use, briefly=planted or len(uses) >= _MOST_LISTED))
        # Under a seed's preview there is room only for each blow's title.
        lines += about[:1] if planted and is_attack(use) else about
    for monster, intent in intents.items():
        lines += _ground_under(monster, (night.seen[monster], *intent.path)[-1])
    drawn = [shape for monster, intent in intents.items() for shape in _drawn(night.seen[monster], intent)]
    return Tonight(None, (), tuple(drawn), column(*lines, dense=True), ", ".join(dict.fromkeys(warnings)), attacks)


def _about(use: Use, briefly: bool) -> Iterator[Widget | None]:
    actions = rules().entries(ActionRule)
    title = f"{kind_name(use.actor)}: {actions.name_of(use.action).lower()}"
    title += ", on itself" * (use.target == use.actor)
    title += f", {len(use.check.chances)} at {percent(use.check.chances[0])}" if briefly and use.check else ""
    yield row(Icon(actions[use.action].prop, 22), Label(title, "small", lines=2))
    yield None if briefly else odds_line([use], [0], "slot_hit")
    yield from outcome_lines(use, 0, "quiet", briefly)


def _ground_under(monster: int, pos: HexPos) -> Iterator[Label]:
    for _, effects in cell_at(pos).effects(rules(), "on_rest"):
        if done := [effect.foresee(Hit(monster, pos=pos), 0).text for effect in taken_by(effects, monster)]:
            yield Label(f"{kind_name(monster)}, afterwards, from the ground: {', '.join(done)}.", "small", "accent")


def _drawn(start: HexPos, intent: Intent) -> Iterator[Shape]:
    way = list(dict.fromkeys([start, *intent.path, *(use.origin for use in intent.uses)]))
    if len(way) > 1:
        yield from arrow(way, "unsafe" if intent.hunting else "route_later", 4 if intent.uses else 2)
    for use in intent.uses:
        yield from movements(use, "unsafe" if is_attack(use) else None)
