"""Draws what lies over the map and changes from frame to frame."""

from dataclasses import replace

import esper

from components import Bar, Border, Camera, Figure, Line, Tag, Tint, Wash
from components.grid.borders import hexes_of
from components.ui.looks import Decal
from systems import is_known, resource, surface
from systems.core.registries import Displays
from systems.render.brushes import WHITE, brushes, draw_lines
from systems.render.floating_text import floating_tags
from systems.render.markers import draw_decals, draw_markers, placed
from systems.render.plates import tag_plate, tag_plates
from systems.render.shapes_on_map import bar_strokes, border_lines, draw_washes
from systems.render.tags import TagsToPlace


class OverlaySystem(esper.Processor):
    """Reads Tints, Markers, Glides, floating text and the plugins' overlays. Writes the screen, and TagsToPlace."""

    def process(self, dt: float) -> None:
        plates = tag_plates(resource(Camera).interface_scale)
        plates.begin_frame()
        brushes().set(daylight=WHITE)
        camera = resource(Camera)
        shapes = [shape for overlay in (*resource(Displays).overlays, floating_tags) for shape in overlay()]
        tints = [
            Wash((place,), tint.color, tint.strength)
            for _, (place, tint) in placed(Tint)
            if any(map(is_known, hexes_of(place)))
        ]
        draw_washes([*tints, *(shape for shape in shapes if isinstance(shape, Wash))])
        borders = [line for shape in shapes if isinstance(shape, Border) for line in border_lines(shape)]
        draw_lines([*borders, *(shape for shape in shapes if isinstance(shape, Line))], camera.scale, camera.origin)
        draw_markers([shape for shape in shapes if isinstance(shape, Figure)])
        bars = ((camera.to_pixels(*surface(bar.point)), bar) for bar in shapes if isinstance(bar, Bar))
        brushes().strokes.draw([row for at, bar in bars for row in bar_strokes(at, bar.share, bar.color, camera.scale)])
        draw_decals([shape for shape in shapes if isinstance(shape, Decal)])
        # Each is painted here, so that a mod's faulty tag is known to be an overlay's.
        tags = [replace(shape, point=surface(shape.point)) for shape in shapes if isinstance(shape, Tag)]
        resource(TagsToPlace).tags = [(tag, plates.kept(tag_plate, tag.text, tag.color, tag.icon)) for tag in tags]
