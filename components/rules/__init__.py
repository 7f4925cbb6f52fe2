"""The pydantic models of the TOML rule tables, the types for their keys, and `Rules`, which holds the loaded result.

The docstrings and `Field` descriptions of the models become the rules reference, and the hints in modders' editors.
Mods and games may import every name that this package exports.
"""

from components.rules.land_rules import (
    AnimationId,
    AnimationRule,
    ChangeRule,
    EdgeRule,
    Ground,
    Outcome,
    PeriodRule,
    PropId,
    PropRule,
    StateId,
    StateRule,
    TerrainId,
    TerrainRule,
)
from components.rules.rulebook import Catalog, Document, Rules
from components.rules.values import (
    PAIR,
    Chance,
    Color,
    Entry,
    Id,
    PlaceTest,
    Table,
    Text,
    Weight,
    Word,
    name_in,
    whole_range,
)
from components.rules.world_rules import FieldRule, GenerationRule, RiverRule, RoadRule, SiteRule, WorldRule

__all__ = [
    "PAIR",
    "AnimationId",
    "AnimationRule",
    "Catalog",
    "Chance",
    "ChangeRule",
    "Color",
    "Document",
    "EdgeRule",
    "Entry",
    "FieldRule",
    "GenerationRule",
    "Ground",
    "Id",
    "Outcome",
    "PeriodRule",
    "PlaceTest",
    "PropId",
    "PropRule",
    "RiverRule",
    "RoadRule",
    "Rules",
    "SiteRule",
    "StateId",
    "StateRule",
    "Table",
    "TerrainId",
    "TerrainRule",
    "Text",
    "Weight",
    "Word",
    "WorldRule",
    "name_in",
    "whole_range",
]
