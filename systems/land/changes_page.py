"""The page that lists how the land changes. It is made from the rules, so it has a mod's changes too."""

from components import Label, Panel, column, row
from components.rules import ChangeRule, StateRule, TerrainRule
from components.ui.menu import Back
from components.ui.widgets import Gap, Row, Swatch, button
from systems import rules
from systems.core.turns import turn_word
from systems.terrain.places import describe_place, join_with_or
from systems.view.buttons import paged

_SHOWN = 8


def changes_page() -> Panel:
    shown, pager = paged([key for key, rule in rules().change.items() if rule.chance and not rule.at_birth], _SHOWN)
    about = Label(f"At each {turn_word()}'s end. A dot on a tile shows that it changes tonight.", "quiet")
    heading = row(Label("The land answers", "title"), Gap(), about)
    none = None if shown else "This land never changes."
    content = column(heading, *map(_entry, shown), none, pager, button("Back", Back(), "Escape"))
    return Panel(content, "center", 860, filled=True, modal="changes", first=Back())


def change_swatch(rule: ChangeRule, size: int) -> Swatch:
    """What it leaves."""
    state, terrains = rules().state[rule.set] if rule.set else None, rules().outcome_terrains(rule.to)
    looks: list[StateRule | TerrainRule] = [
        *([state] if state else []),
        *(rules().terrain[key] for key in terrains[:1]),
    ]
    color = next((look.color for look in looks if look.color), "button")
    return Swatch(color, size, next((look.props[0] for look in looks if look.props), None))


def how_often(rule: ChangeRule) -> str:
    chance = "at times" if rule.chance_from else "always" if rule.chance == 1 else f"{rule.chance:.0%} a {turn_word()}"
    return f"{chance}, during {join_with_or(rule.during)}" if rule.during else chance


def _entry(key: str) -> Row:
    rule = rules().change[key]
    title = row(Label(rules().change.name_of(key), "heading", lines=1), Label(how_often(rule), "quiet", lines=1))
    ground, *terms = describe_place(rule) or ["any ground"]
    test = ground + f", with {' and '.join(terms)}" * bool(terms)
    text = Label(f"{test[0].upper()}{test[1:]}: {_outcome(rule)}.", "small", lines=2)
    return row(change_swatch(rule, 40), column(title, text, dense=True))


def _outcome(rule: ChangeRule) -> str:
    states = rules().state
    parts = [f"turns {rule.to if isinstance(rule.to, str) else rule.to[0]}"] if rule.to else []
    if rule.set:
        parts.append(states.name_of(rule.set).lower() + (f" ({text})" if (text := states[rule.set].text) else ""))
    parts += [f"no longer {states.name_of(rule.clear).lower()}"] if rule.clear else []
    lasts = f"for {rule.lasts} {turn_word()}s" if isinstance(rule.lasts, int) else f"until {rule.lasts} is over"
    return ", ".join(parts + [lasts] * bool(rule.lasts))
