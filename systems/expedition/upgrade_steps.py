"""Upgrade advice for mods that were written for release 0.2.0 and use something that has since been removed."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from components import Rules
from components.actors import ActionRule
from components.expedition import DayRule, FightRule, MonsterRule, PartyRule, SiteKeys
from systems import App

_REQUIRE_SURVIVAL = 'add requires = ["survival"] under [mod].'
# The ids of the boons that had a table `gain` in release 0.2.0, and have none any more.
_BOONS_WITHOUT_GAIN = ("deep_pouch", "harvest", "high_ground", "long_arm", "wayfinder", "wellspring")
# The ids of the `[event]` entries that have moved from the base game to the mod "survival".
_SURVIVAL_EVENTS = (
    "caravan", "den", "fishers", "forge", "gambler", "granary", "harbour", "hermit", "library", "lookout", "market",
    "miners", "mushrooms", "nest", "refugees", "toll", "tomb", "well", "woodcutters",
)  # fmt: skip


def build(app: App) -> None:
    """Registers the upgrade steps, which are messages that tell the author of an outdated mod what to change."""
    _add_steps_for_removed_keys(app)
    _add_steps_for_removed_entries(app)
    _add_steps_for_removed_fields(app)
    _add_steps_for_inactive_keys(app)


def _add_steps_for_removed_keys(app: App) -> None:
    """Adds upgrade advice for mods that set a TOML key which no longer exists."""
    app.add_upgrade_step(
        ["blight.speed", "blight.rally", "blight.rough"],
        "The Blight now moves as veins. Take this key out, and set their speed on each ground in ground.blight.",
    )
    app.add_upgrade_step(
        ["blight.grace", "blight.days_to_spare", "blight.early_days", "difficulty.*.slack"],
        "Veins are now timed for each leg. Take this key out. For more time, lower a difficulty's `lead`.",
    )
    app.add_upgrade_step(
        ["blight.root", "blight.root_distance", "blight.root_lead", "blight.root_setback"],
        "The Blight no longer has roots that wake or can be torn out. Take this key out.",
    )
    app.add_upgrade_step(["blight.awake_prop"], "Rename it to `prop`, which is the drawing of a vein's head.")
    app.add_upgrade_step(
        ["beacons.out", "beacons.leg_cost"],
        "Beacons now come one at a time. Take this key out, and set a leg's length with `nearest` and `furthest`.",
    )
    app.add_upgrade_step(["beacons.holds"], "A lit beacon now withers every vein. Take this key out.")
    app.add_upgrade_step(
        ["fight.flee_slots", "fight.flee_drops"], "Stepping away from a monster is now free. Take this key out."
    )
    app.add_upgrade_step(["rite.*.days"], "A beacon now gives its rite's seed without a vigil. Take this key out.")
    app.add_upgrade_step(
        ["shaping.offer_every", "shaping.offer_size"],
        "Mornings no longer offer seeds. Take this key out, and set how many each leg deals with `most_seeds`.",
    )
    app.add_upgrade_step(["shaping.seed_food"], "Seeds can no longer be eaten. Take this key out.")
    app.add_upgrade_step(
        ["shaping.seed_reach"],
        "A seed now grows exactly the shape on its card. Take this key out. For larger shapes, raise `toss`.",
    )
    app.add_upgrade_step(
        ["shaping.fire_reach"], "Fires are no longer lit by hand. Take this key out. The ember goes by `plant_reach`."
    )
    app.add_upgrade_step(['hint.*.when = "root"'], 'The Blight no longer has roots that wake. Write "blight" here.')


def _add_steps_for_removed_entries(app: App) -> None:
    """Adds upgrade advice for mods that change a TOML table which the base game no longer defines."""
    app.add_upgrade_step(
        ["hint.answer", "hint.blight", "hint.root", "hint.walked"],
        "The base game no longer has this hint. Take it out of your mod, or write it in full.",
    )
    app.add_upgrade_step(["period.night"], f"The base game has no dark days. To have them, {_REQUIRE_SURVIVAL}")
    app.add_upgrade_step(
        [*(f"event.{event}" for event in _SURVIVAL_EVENTS), "ground.forage", "site.village.reward"],
        f"It has moved from the base game to a bundled mod. Take it out of your mod, or {_REQUIRE_SURVIVAL}",
    )
    app.add_upgrade_step(
        [
            *(f"action.{action}.afterwards" for action in ("gore", "hurl", "quake", "spear", "sweep")),
            "action.shoot.bonus",
            *(f"boon.{boon}.gain" for boon in _BOONS_WITHOUT_GAIN),
            *(f"boon.{boon}.sows" for boon in ("harvest", "wayfinder", "wellspring")),
            "event.altar.choice.kindle.price",
            "event.shrine.choice.orchard",
            "event.sleeper.choice.larder.failure",
            "event.spring.near",
            "item.cloak.skills",
            "item.watering_can.sows",
        ],
        "The base game no longer has this table. Take it out of your mod, or write it in full.",
    )


def _add_steps_for_removed_fields(app: App) -> None:
    """Adds upgrade advice for mods whose Python code uses a removed attribute or argument.

    Each pattern matches the text of the exception that such code raises.
    """
    app.add_upgrade_step(
        ["TypeError: Plant.__init__() * 'sure'"],
        "A seed's shape is now certain. Leave `sure` out, and pass `turns` to rotate the shape.",
    )
    app.add_upgrade_step(
        ["TypeError: WalkTo.__init__() * 'focus'", "TypeError: WalkTo.__init__() takes 2 * but 3 *"],
        "Stepping away from a monster is no longer rolled. Write WalkTo(goal).",
    )
    app.add_upgrade_step(
        ["AttributeError: 'Stores' * 'offers'"], "Seeds are no longer offered. The hand is `stores().seeds`."
    )
    app.add_upgrade_step(
        ["AttributeError: 'Beacon' * 'chain'"], "Every run is now a chain, so take `chain` to be true."
    )


def _add_steps_for_inactive_keys(app: App) -> None:
    """Adds upgrade advice for TOML keys that still load, but belong to a mechanic that the base game has turned off."""
    app.add_upgrade_step(
        ["day.hunger", "*.camp_heals", "*.forage", "ground.forage.*", "ground.river_forage"],
        f"The base game has no hunger and no camping. To have them, {_REQUIRE_SURVIVAL}",
        when=lambda rules: not rules.table(DayRule).eats,
    )
    app.add_upgrade_step(
        ["*.supplies", "*.meat"],
        f"The base game neither gives nor eats supplies. To have food, {_REQUIRE_SURVIVAL}",
        when=lambda rules: not rules.table(DayRule).eats and _is_never_traded("supplies", rules),
    )
    app.add_upgrade_step(
        ["day.eats"],
        f"The base game gives no supplies, so the party would starve. To have food, {_REQUIRE_SURVIVAL}",
        when=lambda rules: rules.table(DayRule).eats and not _is_given("supplies", rules),
    )
    app.add_upgrade_step(
        ["*.gold"],
        f"The base game has no gold and no shops. Give another reward or, to have them, {_REQUIRE_SURVIVAL}",
        when=partial(_is_never_traded, "gold"),
    )
    app.add_upgrade_step(
        ["*.focus", "party.tiles_per_focus"],
        f"The base game has no Focus. To have it, {_REQUIRE_SURVIVAL}",
        when=lambda rules: not rules.table(PartyRule).most_focus,
    )
    app.add_upgrade_step(
        ["*.*.night_sight", "day.days", "fight.night_aim", "fight.night_boldness"],
        f"The base game has no dark days. To have them, {_REQUIRE_SURVIVAL}",
        when=lambda rules: not rules.table(DayRule).nights,
    )
    app.add_upgrade_step(
        ["*.*.movement_slots", "day.movement_chance"],
        f"The base game has no movement roll. Use `movement` in its place, or {_REQUIRE_SURVIVAL}",
        when=lambda rules: not rules.table(DayRule).movement_slots,
    )
    app.add_upgrade_step(
        ["fight.lair_brood"],
        f"The base game's lairs do not breed. To have them breed, {_REQUIRE_SURVIVAL}",
        when=lambda rules: not any(site.own(SiteKeys).spawns_every for site in rules.site.values()),
    )
    app.add_upgrade_step(
        ["monster.*.aim", "difficulty.*.aim", "fight.level_aim"],
        "Monsters' moves are now certain. Change `attack` in its place, or give a move `slots` to have it rolled.",
        when=_has_no_rolled_monster_move,
    )


def _is_never_traded(currency: str, rules: Rules) -> bool:
    """Returns True unless the rules both give the party a currency, such as "gold", and charge prices in it.

    A mod that does both has its own use for the currency, and needs no upgrade advice.
    """
    is_charged = any(table == "price" and key == currency for table, key, _ in _walk_keys(rules.document))
    return not (is_charged and _is_given(currency, rules))


def _is_given(currency: str, rules: Rules) -> bool:
    """Returns whether any rule gives the party some of a currency, such as "gold" or "supplies"."""
    for table, key, value in _walk_keys(rules.document):
        if key == currency and table not in ("price", "score") and isinstance(value, int) and value > 0:
            return True
    return False


def _walk_keys(table: Mapping[str, Any], table_name: str = "") -> Iterator[tuple[str, str, Any]]:
    """Yields (name of the innermost table, key, value) for every key in a table and in the tables inside it."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _walk_keys(value, key)
        else:
            yield table_name, key, value


def _has_no_rolled_monster_move(rules: Rules) -> bool:
    """Returns True if none of the monsters' combat moves is decided by a dice roll."""
    monster_moves = {action for monster in rules.entries(MonsterRule).values() for action in monster.actions}
    monster_moves.add(rules.table(FightRule).blow or "")
    return not any(rule.is_rolled for action, rule in rules.entries(ActionRule).items() if action in monster_moves)
