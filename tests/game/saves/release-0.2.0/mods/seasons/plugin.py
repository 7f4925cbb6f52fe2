"""Seasons: each becomes a period, so rules.toml says what they do to the land. This adds what they do to costs."""

from pydantic import Field

from components import Document, Entry, HexPos, Rules, TerrainId, Turn
from systems import App, resource, rules, terrain_rule_at


class Season(Entry):
    turns: int = Field(6, ge=1, le=1000, description="How long it lasts.")
    changes: dict[TerrainId, TerrainId] = Field({}, description="Short for a `[change]` that lasts the season.")
    extra_cost: dict[str, float] = Field({}, description="Added to the cost of terrains with these tags.")


def calendar(rules: Rules) -> Document:
    seasons, periods, changes = rules.entries(Season), {}, {}
    # The land changes as a turn ends, so each period starts with the last turn before its season.
    first = year = sum(season.turns for season in seasons.values())
    for name, season in seasons.items():
        periods[name] = {"every": year, "turns": [first, first + season.turns - 1]}
        first = first % year + season.turns
        for old, new in season.changes.items():
            changes[f"{name} {old}"] = {"during": [name], "on": [old], "to": new, "lasts": name}
    return {"period": periods, "change": changes}


def season_now() -> str | None:
    return next(
        (name for name in rules().entries(Season) if rules().period[name].holds(resource(Turn).number - 1)), None
    )


def cost_in_season(pos: HexPos, cost: float) -> float:
    extra = rules().entries(Season)[season].extra_cost if (season := season_now()) else {}
    return cost + sum(extra.get(tag, 0) for tag in terrain_rule_at(pos).tags)


def build(app: App) -> None:
    app.add_entries("season", Season)
    app.derive_rules(calendar)
    app.adjust_cost(cost_in_season)
    app.add_status(lambda: f"Season: {season_now()}")
