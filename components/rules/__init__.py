"""The typed rules: what the TOML files may say, and the result of reading them. These names are public."""

from components.rules.animation_rules import AnimationId, AnimationRule
from components.rules.feature_rules import RiverRule, RoadRule, SiteRule
from components.rules.field_rules import FieldRule
from components.rules.land_rules import ChangeRule, EdgeRule, Outcome, PeriodRule, StateId, StateRule
from components.rules.place_test import PlaceTest, Word
from components.rules.rulebook import Document, Rules
from components.rules.shape_rules import WorldRule
from components.rules.values import (
    PAIR,
    Chance,
    Color,
    Entry,
    Id,
    Table,
    Text,
    Weight,
    name_in,
    whole_range,
)
from components.rules.world_rules import GenerationRule, Ground, PropId, PropRule, TerrainId, TerrainRule

__all__ = [
    "PAIR",
    "AnimationId",
    "AnimationRule",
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
