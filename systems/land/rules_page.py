"""The menu page that lists in plain words how the land changes, which ground acts, and how the world was made."""

from collections.abc import Iterator

from components.rules import ChangeRule, PlaceTest, StateRule, TerrainRule
from components.rules.land_rules import Outcome
from components.ui.widgets import Back, Gap, Label, Panel, Row, Swatch, button, column, row
from systems import rules
from systems.core.turns import turn_word
from systems.land.ground_view import describe_ground
from systems.land.land_view import upper_first
from systems.terrain.places import describe_place, join_with_or
from systems.view.presentation import paged

_RULES_PER_PAGE = 8
_SWATCH_SIZE = 40
_AT_BIRTH = "when the world is made"


def changes_page() -> Panel:
    """Returns the page: the `[change]` rules of play first, then what happens at birth, then the ground that acts."""
    changes = {rule_id: rule for rule_id, rule in rules().change.items() if rule.chance or rule.count}
    in_play = [_change_row(rule_id) for rule_id, rule in changes.items() if not rule.at_birth]
    at_birth = [_change_row(rule_id) for rule_id, rule in changes.items() if rule.at_birth]
    rows, pager = paged([*in_play, *_world_rows(), *_site_rows(), *at_birth, *_ground_rows()], _RULES_PER_PAGE)
    subtitle = Label(f"A dot on a tile shows that it will change at the {turn_word()}'s end.", "quiet")
    content = column(
        row(Label("The land answers", "title"), Gap(), subtitle),
        None if in_play else "This land never changes.",
        *rows,
        pager,
        button("Back", Back(), "Escape"),
    )
    return Panel(content, "center", max_width=860, filled=True, modal="changes", first=Back())


def _rule_row(swatch: Swatch, name: str, when: str, sentence: str) -> Row:
    title = row(Label(name, "heading", lines=1), Label(when, "quiet", lines=1))
    return row(swatch, column(title, Label(f"{upper_first(sentence)}.", "small", lines=2), dense=True))


def _change_row(rule_id: str) -> Row:
    """Returns a row that shows the player one `[change]` rule: its name, frequency, conditions and result."""
    rule = rules().change[rule_id]
    sentence = f"{_describe_where(rule)}: {_describe_outcome(rule)}"
    return _rule_row(_outcome_swatch(rule), rules().change.name_of(rule_id), _describe_frequency(rule), sentence)


def _world_rows() -> Iterator[Row]:
    """Yields a row for each climate field that comes from a picture, for the deck, and for `world.connected`."""
    world = rules().world
    plain_swatch = Swatch("button", _SWATCH_SIZE)
    for field in rules().field_pictures:
        yield _rule_row(plain_swatch, upper_first(field), _AT_BIRTH, "it is read from a picture")
    if world.deck:
        tiles = ", ".join(
            f"{count} {rules().terrain.name_of(terrain).lower()}" for terrain, count in world.deck.items()
        )
        place = "over the whole world" if world.is_all_dealt else "in the middle of the world"
        yield _rule_row(plain_swatch, "Deck", _AT_BIRTH, f"these tiles are dealt {place}: {tiles}")
    if world.connected:
        sentence = f"all {join_with_or(world.connected)} is joined, by short passages of {world.connected[0]}"
        yield _rule_row(plain_swatch, "Passages", _AT_BIRTH, sentence)


def _site_rows() -> Iterator[Row]:
    """Yields a row for each kind of site that the player can count on, or can look for in some direction."""
    for site, rule in rules().site.items():
        if rule.count or rule.toward:
            when = f"exactly {rule.count}, {_AT_BIRTH}" if rule.count else _AT_BIRTH
            swatch = Swatch(rule.color, _SWATCH_SIZE, rule.prop)
            yield _rule_row(swatch, rules().site.name_of(site), when, f"stands on {_describe_where(rule)}")


def _ground_rows() -> Iterator[Row]:
    """Yields a row for each terrain and tile state that does something to actors."""
    for table in (rules().terrain, rules().state):
        for name, rule in table.items():
            description = describe_ground(rule)
            if description:
                swatch = Swatch(rule.color or "button", _SWATCH_SIZE, next(iter(rule.props), None))
                yield _rule_row(swatch, table.name_of(name), "", description)


def _describe_where(test: PlaceTest) -> str:
    """Returns a place test as a phrase such as "sand ground, with dune just to the west"."""
    phrases = describe_place(test)
    ground = phrases.pop(0) if phrases and phrases[0].endswith(" ground") else "any ground"
    return f"{ground}, with {' and '.join(phrases)}" if phrases else ground


def _outcome_swatch(rule: ChangeRule) -> Swatch:
    """Returns a colour swatch for a `[change]` rule's result: the tile state that it sets, or else its new terrain."""
    outcomes: list[StateRule | TerrainRule] = [rules().state[rule.set]] if rule.set else []
    outcomes += [rules().terrain[terrain] for terrain in rules().outcome_terrains(rule.to)[:1]]
    color = next((outcome.color for outcome in outcomes if outcome.color), "button")
    prop = next((outcome.props[0] for outcome in outcomes if outcome.props), None)
    return Swatch(color, _SWATCH_SIZE, prop)


def _describe_frequency(rule: ChangeRule) -> str:
    """Returns how often a `[change]` rule fires, as a phrase such as "20% a day, during winter"."""
    if rule.count:
        phrases = [f"exactly {rule.count}"]
    elif rule.chance_from:
        phrases = ["at times"]
    elif rule.chance == 1:
        phrases = [] if rule.at_birth or rule.spacing > 1 else ["always"]
    else:
        phrases = [f"{100 * rule.chance:.3g}%" if rule.at_birth else f"{100 * rule.chance:.3g}% a {turn_word()}"]
    if rule.spacing > 1:
        phrases.append(f"at least {rule.spacing} apart")
    if rule.during:
        phrases.append(f"during {join_with_or(rule.during)}")
    if rule.at_birth:
        phrases.append(_AT_BIRTH)
    if rule.after and rule.after in rules().change:
        phrases.append(f"after {rules().change.name_of(rule.after).lower()}")
    return ", ".join(phrases)


def _describe_outcome(rule: ChangeRule) -> str:
    """Returns what a `[change]` rule does to a tile, as a phrase such as "turns swamp, for 3 days"."""
    states = rules().state
    phrases = [f"turns {first_outcome(rule.to)}"] if rule.to else []
    if rule.set:
        name = states.name_of(rule.set).lower()
        text = states[rule.set].text
        phrases.append(f"{name} ({text})" if text else name)
    if rule.clear:
        phrases.append(f"no longer {states.name_of(rule.clear).lower()}")
    if isinstance(rule.lasts, str):
        phrases.append(f"until {rule.lasts} is over")
    elif rule.lasts:
        phrases.append(f"for {rule.lasts} {turn_word()}{'' if rule.lasts == 1 else 's'}")
    return ", ".join(phrases)


def first_outcome(to: Outcome) -> str:
    """Returns the terrain or tag that a `[change]` rule's key `to` names, or the first one if `to` is a list."""
    return to if isinstance(to, str) else to[0]
