"""A terrain's ground, as exports show it."""

from PIL import Image

from components.rules import TerrainRule
from systems.core.pictures import Pictures


def ground_picture(rule: TerrainRule, pictures: Pictures, size: tuple[int, int]) -> Image.Image:
    """Its own picture, if it has one, stretched over its colour."""
    ground = Image.new("RGBA", size, rule.color)
    if rule.picture in pictures.files:
        ground.alpha_composite(pictures.scaled(rule.picture, size))
    return ground
