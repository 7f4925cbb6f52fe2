"""Seasons: as the turns pass, terrains freeze and thaw, and the going gets harder or easier."""

from dataclasses import dataclass

import esper
from pydantic import Field

from components import Entry, HexPos, Notice, RulesChanged, Terrain, TerrainId, TileGrown, TurnEnded
from systems import App, emit, inbox, resource, rules, set_terrain, terrain_at, terrain_rule_at, tile_at


class Season(Entry):
    turns: int = Field(6, ge=1, description="How long it lasts.")
    changes: dict[TerrainId, TerrainId] = Field({}, description="What these terrains are while it lasts.")
    extra_cost: dict[str, float] = Field({}, description="Added to the cost of terrains with these tags.")


@dataclass
class Calendar:
    turn: int = 0


@dataclass(frozen=True)
class Underneath:
    """On a tile that the season has changed: what it was, and what the season made of it."""

    terrain: str
    cover: str


def season_now() -> str | None:
    year = [name for name, season in rules().entries(Season).items() for _ in range(season.turns)]
    return year[resource(Calendar).turn % len(year)] if year else None


class SeasonSystem(esper.Processor):
    """Reads TurnEnded, TileGrown and RulesChanged. Writes the Calendar, Underneath and Terrain."""

    def process(self, dt: float) -> None:
        for grown in inbox(TileGrown):
            dress(grown.pos)
        if inbox(TurnEnded, RulesChanged):
            before = season_now()
            resource(Calendar).turn += len(inbox(TurnEnded))
            if season_now() != before:
                emit(Notice(f"It is {season_now()} now."))
            # This walks all tiles, which is fine once a season, but not once a frame.
            if season_now() != before or inbox(RulesChanged):
                for _, (pos, _) in sorted(esper.get_components(HexPos, Terrain)):
                    dress(pos)


def dress(pos: HexPos) -> None:
    tile, season, terrain = tile_at(pos), season_now(), terrain_at(pos)
    if tile is None:
        return
    old = esper.try_remove_component(tile, Underneath)
    bare = old.terrain if old and old.cover == terrain else terrain
    cover = rules().entries(Season)[season].changes.get(bare, bare) if season else bare
    if cover != bare:
        esper.add_component(tile, Underneath(bare, cover))
    set_terrain(pos, cover)


def cost_in_season(pos: HexPos, cost: float) -> float:
    season = season_now()
    extra = rules().entries(Season)[season].extra_cost if season else {}
    return cost + sum(extra.get(tag, 0) for tag in terrain_rule_at(pos).tags)


def build(app: App) -> None:
    app.add_entries("season", Season)
    app.add_resource(Calendar())
    app.add_system(SeasonSystem())
    app.adjust_cost(cost_in_season)
    app.add_status(lambda: f"Season: {season_now()}")
