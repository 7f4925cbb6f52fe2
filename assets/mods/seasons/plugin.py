"""The Seasons mod: a calendar whose seasons change the cost of walking.

Each season also becomes a [period] of the same name, so the [change] rules in rules.toml can alter the land by season.
"""

from pydantic import Field

from components import Document, Entry, HexPos, Rules, Turn
from systems import App, resource, rules, terrain_rule_at


class Season(Entry):
    """A season of the year. The seasons follow each other in the order in which they are written."""

    turns: int = Field(6, ge=1, le=1000, description="How many turns the season lasts.")
    extra_cost: dict[str, float] = Field(
        {}, description="The season's extra cost for entering a hex, keyed by terrain tag: `{ high = 1 }`."
    )


def periods_of_seasons(rules: Rules) -> Document:
    """Returns extra rules, shaped like parsed TOML, with one [period] entry for each season."""
    seasons = rules.entries(Season)
    year_length = sum(season.turns for season in seasons.values())
    periods = {}
    # [change] rules fire when a turn ends, so each period starts one turn early, to have the land ready for its season.
    # The first season's period therefore starts on the last turn of the year.
    first_turn = year_length
    for name, season in seasons.items():
        periods[name] = {"every": year_length, "turns": [first_turn, first_turn + season.turns - 1]}
        first_turn = first_turn % year_length + season.turns
    return {"period": periods}


def season_now() -> str | None:
    """Returns the id of the current season, or None if another mod has removed every season."""
    previous_turn = resource(Turn).number - 1  # Each season's [period] runs one turn ahead of the season itself.
    for name in rules().entries(Season):
        if rules().period[name].holds(previous_turn):
            return name
    return None


def cost_in_season(pos: HexPos, cost: float) -> float:
    """Returns the cost of entering a hex, with the current season's extra cost for each of the terrain's tags."""
    season = season_now()
    extra_cost = rules().entries(Season)[season].extra_cost if season else {}
    return cost + sum(extra_cost.get(tag, 0) for tag in terrain_rule_at(pos).tags)


def build(app: App) -> None:
    app.add_entries("season", Season)
    app.derive_rules(periods_of_seasons)
    app.adjust_cost(cost_in_season)
    app.add_status(lambda: f"Season: {season_now()}")
    app.add_upgrade_step(
        "season.*.changes",
        "Write a [change.NAME] for each pair of terrains in its place, such as "
        'during = ["winter"], on = ["grass"], to = "frost" and lasts = "winter".',
    )
