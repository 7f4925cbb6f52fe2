"""The typed rules: what the TOML files may say, and the result of reading them."""

from components.rules.animation_rules import AnimationRule
from components.rules.feature_rules import RiverRule, RoadRule, SiteRule
from components.rules.field_rules import FieldRule
from components.rules.land_rules import ChangeRule, EdgeRule, PeriodRule, StateRule
from components.rules.place_test import PlaceTest
from components.rules.rulebook import Document, Rules
from components.rules.schema import Schema
from components.rules.shape_rules import WorldRule
from components.rules.values import Chance, Color, Entry, Table, Text, name_in, terrain_or_tag
from components.rules.world_rules import GenerationRule, PropRule, TerrainId, TerrainRule

__all__ = [
    "AnimationRule", "Chance", "ChangeRule", "Color", "Document", "EdgeRule", "Entry", "FieldRule", "GenerationRule",
    "PeriodRule",
    "PlaceTest", "PropRule", "RiverRule", "RoadRule", "Rules", "Schema", "SiteRule", "StateRule", "Table", "TerrainId",
    "TerrainRule", "Text", "WorldRule", "name_in", "terrain_or_tag",
]  # fmt: skip
