"""The pictures on cards, put together from the map's own props."""

from PIL import Image, ImageChops, ImageDraw, ImageOps

from components import Rules
from components.ui.settings import Rgba
from components.ui.widgets import Scene
from systems import cached
from systems.core.resources import resource, rules
from systems.render.frames import slab, toned
from systems.view.media import Pictures

_OVERSAMPLING = 2
# As shares of the picture's height.
_HORIZON, _BEHIND, _IN_FRONT = 0.52, 0.5, 0.84


@cached(Rules, Pictures)
def paint_scene(scene: Scene, size: tuple[int, int], ground: Rgba, sky: Rgba) -> Image.Image:
    art = resource(Pictures)
    props = rules().prop
    width, height = size
    large = (width * _OVERSAMPLING, height * _OVERSAMPLING)
    image = ImageOps.colorize(Image.linear_gradient("L").resize(large), sky[:3], (255, 244, 214), whitepoint=150)
    for left, right, top, tone in ((-0.3, 0.7, -0.1, 0.78), (0.35, 1.3, -0.05, 0.88), (-0.5, 1.5, 0.08, 1)):
        box = left * large[0], (_HORIZON + top) * large[1], right * large[0], 1.7 * large[1]
        ImageDraw.Draw(image).ellipse(box, toned(ground, tone)[:3])
    image = image.reduce(_OVERSAMPLING).convert("RGBA")

    def stand(name: str, number: int, across: float, foot: float, tall: float) -> None:
        if props.defines(name) and (keys := [key for key in props[name].pictures if key in art.files]):
            picture = art.icon(keys[number % len(keys)], max(1, round(tall * height)), 0)
            if props[name].tinted:
                picture = ImageChops.multiply(picture, Image.new("RGBA", picture.size, toned(ground, 1.33)))
            bottom = (picture.getbbox() or (0, 0, 0, 0))[3]
            image.alpha_composite(picture, (round(across * width - picture.width / 2), round(foot * height - bottom)))

    count = max(2, round(2.6 * width / height)) if scene.behind else 0
    for number in range(count):
        name = scene.behind[number % len(scene.behind)]
        tall = _BEHIND * min(1.2, 0.3 + props[name].size) if props.defines(name) else 0
        stand(name, number, (number + 0.5) / count, 0.64 + 0.07 * (number % 2), tall)
    for number, name in reversed(list(enumerate(scene.props))):
        across = 0.5 + (number - (len(scene.props) - 1) / 2) * min(0.8 * height / width, 1 / len(scene.props))
        stand(
            name, number, across, 0.95 - 0.06 * number, _IN_FRONT * (1 if number in (0, len(scene.props) - 1) else 0.6)
        )
    image.putalpha(slab(size, max(2, height // 14), 0, 0, (0, 0, 0, 255), (0, 0, 0, 255)).getchannel("A"))
    return image
