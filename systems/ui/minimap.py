"""The minimap. A click on it pans there."""

import esper

from components import Fog, HexPos, Home, Layout, Line, Marker, RulesChanged
from components.messages import changed_hexes
from components.ui.camera import Camera
from components.ui.settings import Theme
from components.ui.view_state import Controls, Hotspots, Pointer
from components.ui.widgets import Bitmap, Panel
from systems import inbox, resource, try_resource
from systems.ui.chart import Chart, Frame

ACTION = "minimap"
# The minimap centres on the camera once that has strayed this share of its size.
_STRAY = 0.1


class MinimapSystem(esper.Processor):
    """Reads the events that change tiles, RulesChanged and Controls. Writes its own picture, and the Camera's goal."""

    def __init__(self) -> None:
        self._chart: Chart | None = None
        self._bitmap: Bitmap | None = None

    def process(self, dt: float) -> None:
        camera, world, spacing = resource(Camera), resource(Layout), resource(Theme).spacing
        shrink = spacing.minimap_hex * camera.interface_scale / world.width
        layout = Layout(world.orientation, world.width * shrink, world.height * shrink)
        width, height = (round(side * camera.interface_scale) for side in spacing.minimap)
        frame = self._chart and self._chart.frame
        if frame and resource(Controls).pressed(ACTION):
            self._pan_to_click(frame)
        x, y = frame.place(*world.to_axial(camera.x, camera.y)) if frame else (0, 0)
        strayed = abs(x / width - 0.5) > _STRAY or abs(y / height - 0.5) > _STRAY
        middle, hexes = world.pick(camera.x, camera.y), changed_hexes(inbox(object))
        if not (self._chart and frame) or (frame.layout, frame.width) != (layout, width) or inbox(RulesChanged):
            self._chart = Chart(Frame(layout, middle, width, height))
        elif strayed:
            self._chart.move_to(middle)
        elif not hexes:
            return
        self._chart.update(hexes)
        self._bitmap = self._chart.bitmap(ACTION)

    def panel(self) -> Panel | None:
        if not (self._chart and self._bitmap):
            return None
        camera, world, frame = resource(Camera), resource(Layout), self._chart.frame
        corners = ((0, 0), (camera.width, 0), (camera.width, camera.height), (0, camera.height))
        view = tuple(frame.within(frame.place(*world.to_axial(*camera.to_world(*corner)))) for corner in corners)
        marks, fog, home = [Line(view, "guide", 1, closed=True)], try_resource(Fog), try_resource(Home)
        colors = {}
        for _, (pos, marker) in esper.get_components(HexPos, Marker):
            is_home = home and pos == home.pos
            if marker.landmark:
                colors[pos] = "accent" if marker.color == "#ffffff" else marker.color
            elif is_home or (fog and pos in fog.in_view):
                colors[pos] = "text" if is_home else "danger"
        for pos, color in colors.items():
            point = (frame.within(frame.place(*pos), 6 * camera.interface_scale),)
            marks += [Line(point, "ink", 8), Line(point, color, 5.5)]
        # It is the first to go when room runs out, so nothing that matters stands below it.
        return Panel(self._bitmap, "top-right", layer=-3, last=True, marks=tuple(marks))

    def _pan_to_click(self, frame: Frame) -> None:
        camera, point = resource(Camera), resource(Pointer).point
        area = next((spot.area for spot in resource(Hotspots).spots if spot.action == ACTION), None)
        if area and point:
            x, y = ((at - middle) * camera.pixel_ratio for at, middle in zip(point, area.middle, strict=True))
            q, r = frame.layout.to_axial(x, y)
            camera.goal = resource(Layout).to_pixels(frame.center.q + q, frame.center.r + r)
