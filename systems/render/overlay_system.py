"""Draws what lies over the map and changes from frame to frame."""

import esper

from components import HexPos, Tint
from components.grid import Layout
from components.ui.camera import Camera
from components.ui.looks import Figure, Line, Tag, Wash
from systems import is_known, resource
from systems.core.registries import Displays
from systems.render.brushes import WHITE, brushes, draw_lines, shade
from systems.render.markers import draw_markers
from systems.render.plates import Plates, tag_plate


class OverlaySystem(esper.Processor):
    """Reads Tints, Markers, Glides and the plugins' overlays. Writes the screen."""

    def __init__(self) -> None:
        self._plates = Plates()

    def process(self, dt: float) -> None:
        self._plates.begin_frame()
        brushes().set(daylight=WHITE)
        camera = resource(Camera)
        shapes = [shape for overlay in resource(Displays).overlays for shape in overlay()]
        tints = [
            Wash((pos,), tint.color, tint.strength)
            for _, (pos, tint) in esper.get_components(HexPos, Tint)
            if is_known(pos)
        ]
        _draw_washes([*tints, *(shape for shape in shapes if isinstance(shape, Wash))])
        draw_lines([shape for shape in shapes if isinstance(shape, Line)], camera.scale, camera.origin)
        draw_markers([shape for shape in shapes if isinstance(shape, Figure)])
        for tag in (shape for shape in shapes if isinstance(shape, Tag)):
            texture = self._plates.kept(tag_plate, tag.text, tag.color).texture()
            x, y = camera.to_pixels(*tag.point)
            brushes().stamp_whole(texture, round(x - texture.width / 2), round(y - texture.height / 2))


def _draw_washes(washes: list[Wash]) -> None:
    camera, layout = resource(Camera), resource(Layout)
    rows = []
    for wash in washes:
        *color, alpha = shade(wash.color)
        rows += [(*camera.to_pixels(*layout.center(pos)), *color, alpha * wash.strength, 1) for pos in wash.hexes]
    brushes().hexes.draw(rows, depth=0, inset=0, bevel=0)
