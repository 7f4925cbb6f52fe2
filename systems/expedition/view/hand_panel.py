"""The bottom of the screen: the seeds in the hand, each with its shape, and the buttons that end the day."""

from dataclasses import replace

from components import Button, Ending, HexPos, Label, Panel, Swatch, Widget, column, row, table
from components.expedition import DayRule, Encounter, SeedRule, Today
from components.expedition.view_state import Aim, SelectSeed
from systems import has_resource, key_button, key_label, resource, rules, try_resource
from systems.expedition.rules.days import forage_at, why_not_camp
from systems.expedition.rules.queries import here, party_mover, stores
from systems.expedition.rules.seeds import seed_terrain, shape_of
from systems.expedition.view.aim import kinds_held, seed_keys
from systems.expedition.view.preview import Preview

_WIDTH = 510
_CARDS_IN_A_ROW = 5
_CELL = 13
# A shape's seven hexes as they lie on the screen, from the top row down.
_SHAPE_ROWS = (
    (HexPos(-1, 1), HexPos(0, 1)),
    (HexPos(-1, 0), HexPos(0, 0), HexPos(1, 0)),
    (HexPos(0, -1), HexPos(1, -1)),
)


def hand() -> Panel | None:
    if has_resource(Encounter) or has_resource(Ending):
        return None
    cards = [_card(seed, seed_keys().get(seed, "")) for seed in kinds_held()]
    held = replace(table(cards, min(len(cards), _CARDS_IN_A_ROW)), dense=True) if cards else None
    return Panel(row(held, column(*_buttons(), dense=True)), "bottom", _WIDTH)


def refusal() -> Panel | None:
    """Says why the seed or the move that is aimed would do nothing on the hex under the pointer."""
    preview = try_resource(Preview)
    if preview is None or not preview.barred:
        return None
    return Panel(Label(preview.barred, "small", "danger"), "bottom", _WIDTH, solid=False)


def _buttons() -> list[Button]:
    buttons = [key_button("end day", "End day", selected=not party_mover().points)]
    if resource(Aim).seed:
        buttons.append(key_button("rotate", "Turn"))
    elif rules().table(DayRule).eats:
        found = forage_at(here())
        hint = why_not_camp() or f"Forage for {found} supplies, and heal a little. It takes the whole day."
        buttons.append(key_button("camp", f"Camp +{found}", enabled=not why_not_camp(), hint=hint))
    return buttons


def _card(seed: str, key: str) -> Button:
    seeds = rules().entries(SeedRule)
    rule = seeds[seed]
    aim = resource(Aim)
    count = stores().seeds.count(seed)
    name = seeds.name_of(seed) + (f" ×{count}" if count > 1 else "")
    is_waiting = resource(Today).planted
    face = column(
        _shape(seed, aim.turns if aim.seed == seed else 0, is_waiting),
        row(key_label(key), Label(name, "code", "faint" if is_waiting else None, lines=1), dense=True),
        align="center",
        dense=True,
    )
    hint = " ".join(filter(None, [rule.text, rule.price, "You have planted today." if is_waiting else ""]))
    return Button(face, SelectSeed(seed), selected=seed == aim.seed, hint=hint or name, tight=True)


def _shape(seed: str, turns: int, is_dim: bool) -> Widget:
    terrain = seed_terrain(seed)
    look = rules().terrain[terrain] if terrain else rules().state[rules().entries(SeedRule)[seed].set or ""]
    color = "faint" if is_dim else look.color or "accent"
    shape = shape_of(seed, turns)
    rows = [
        row(*(Swatch(color if offset in shape else "meter", _CELL) for offset in offsets), dense=True)
        for offsets in _SHAPE_ROWS
    ]
    return column(*rows, align="center", dense=True)
