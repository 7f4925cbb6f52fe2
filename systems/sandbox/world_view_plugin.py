"""The world view, which shows the world as a run would find it, without fog, and grows it wherever the camera goes.

It takes the place of the editor once the mods have been built. To regrow the world, the window starts a new game.
"""

import math
from dataclasses import dataclass, field, replace
from itertools import chain, product

import esper

from components import HexPos, Home, Layout, Start
from components.features import Landmarks
from components.messages import LayTiles
from components.resources import DrawnMap
from components.rules.world_rules import WorldRule
from components.ui.camera import FURTHEST_ZOOM, NEAREST_ZOOM, Camera, Rect
from components.ui.input import Bindings
from components.ui.settings import Theme
from components.ui.view_state import Clock, Controls, Playback
from components.ui.widgets import Gap, Panel
from components.world_view import EditMap, GrowFirstView, GrowPatches, Patch
from systems import App, Tiles, has_resource, inbox, key_button, remove_tile, resource, rules, send, set_resource, tell
from systems.core.messages import MessageQueue
from systems.core.resources import Cache
from systems.generation.endless import EndlessWorld
from systems.generation.generation_plugin import grow_tiles, tiles_as_drawn_map
from systems.sandbox.land_ahead import LandAhead
from systems.sandbox.patches import block_of, blocks_around, first_hex, hexes_in, hexes_of, patches_in
from systems.sandbox.turns import AutoTurnSystem, TurnSystem, bind_turn_keys, turns_panel
from systems.terrain.cell_grid import block_key
from systems.terrain.tile_access import UngrownLand

# The camera zooms out no further than to this many hexes, which is a little more than its usual limit shows in a window
# of 1280 by 720. Beyond MAX_PATCHES, of 256 tiles each, the patches furthest from the view are deleted.
_MAX_HEXES_IN_VIEW = 140_000
MAX_PATCHES = 900
# Tiles are grown this many hexes beyond the view, so that a pan finds them ready.
_MARGIN_HEXES = 12
# The tiles of this many hexes beyond the window's edge can reach into the window with their pictures.
_OVERHANG_HEXES = 2
_MAX_PATCHES_PER_FRAME = 8
_ORIGIN = HexPos(0, 0)


def build(app: App) -> None:
    app.remove_plugin("sandbox")
    app.add_resource(Landmarks())
    app.add_resource(GrownPatches(), saved=False)
    app.add_system(PatchSystem())
    app.add_system(TurnSystem())
    bind_turn_keys(app)
    app.bind_key("next world", "G", "Try the next world code")
    app.bind_key("edit view", "E", "Open what is in view in the editor")
    if app.has_window:
        app.bindings.by_name.pop("save", None)
        app.add_resource(Viewpoint(), saved=False)
        app.add_system(WorldFramingSystem(), "input", after="CameraSystem")
        app.add_system(ExploringSystem(), "input", after="WorldFramingSystem")
        app.add_system(AutoTurnSystem(), "input", after="ExploringSystem")
        app.add_system(EditViewSystem(), "input", after="WorldFramingSystem")
        app.add_panel(world_panel)


@dataclass
class GrownPatches:
    """A resource with the patches whose tiles exist."""

    patches: set[Patch] = field(default_factory=set)


@dataclass(frozen=True)
class Viewpoint:
    """A resource with the camera of the world that this one has replaced, or None if the view starts afresh."""

    camera: Camera | None = None


def continue_from(old_world: WorldRule, camera: Camera, layout: Layout) -> GrowFirstView:
    """Has a new world open where the old world's camera stands, unless it is a finite world of another size.

    Returns the command that grows all that the camera sees.
    """
    world = rules().world
    if not world.is_finite or (world.radius, world.size) == (old_world.radius, old_world.size):
        set_resource(Viewpoint(replace(camera)))
    seen = camera.view.grown(_OVERHANG_HEXES * layout.width)
    return GrowFirstView(tuple(hexes_in(seen, layout)))


class PatchSystem(esper.Processor):
    """Reads GrowFirstView and GrowPatches, and creates and deletes their tiles. Reads Start, and sets Home."""

    def process(self, dt: float) -> None:
        if not has_resource(LandAhead):
            set_resource(LandAhead(resource(EndlessWorld)))
            set_resource(UngrownLand(resource(LandAhead).land_at))
        if inbox(Start):
            set_resource(Home(_ORIGIN))
            if not resource(Tiles).at:
                # Rules that cannot make a world for this seed must fail now, while the window can still turn back.
                resource(LandAhead).land_at(_ORIGIN)
        for view in inbox(GrowFirstView):
            resource(LandAhead).generate_now(set(map(block_key, view.hexes)))
            grow_tiles(view.hexes)
        for command in inbox(GrowPatches):
            _forget(command.forget)
            grow_tiles(chain.from_iterable(map(hexes_of, command.grow)))
            resource(GrownPatches).patches.update(command.grow)


def _forget(patches: tuple[Patch, ...]) -> None:
    if not patches:
        return
    for pos in chain.from_iterable(map(hexes_of, patches)):
        remove_tile(pos)
    resource(GrownPatches).patches.difference_update(patches)
    # The array copy of the tiles never lets go of a block, so the copy is dropped. It is made again when it is needed.
    resource(Cache).invalidate(DrawnMap)
    resource(Tiles).stale = None


class ExploringSystem(esper.Processor):
    """Has the land round the Camera's view generated, and sends GrowPatches for it, a little in each frame."""

    def __init__(self) -> None:
        self._finished_view: tuple[Rect, Layout] | None = None
        self._is_first_frame = True

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        layout = resource(Layout)
        if (camera.view, layout) == self._finished_view or not resource(Playback).running:
            return
        resource(Clock).stay_awake(0.2)
        if self._is_first_frame:
            # The first frame of a regrown world has all that is in view, and must not wait for the land round that.
            self._is_first_frame = False
            return
        if any(isinstance(command, GrowPatches) for command in resource(MessageQueue).commands):
            return
        wanted = patches_in(camera.view, layout, _MARGIN_HEXES)
        grown = resource(GrownPatches).patches
        land = resource(LandAhead)
        # If a mod's pass fails in `generate_soon`, it is not tried again until the camera moves.
        self._finished_view = (camera.view, layout)
        has_all_land = land.generate_soon(blocks_around(wanted))
        ready = [patch for patch in wanted if patch not in grown and block_of(patch) in land]
        if ready:
            send(_next_growth(ready, grown.difference(wanted), layout.pick(camera.x, camera.y)))
        if ready or not has_all_land:
            self._finished_view = None
        # The blocks of a view that the camera left before its tiles grew are dropped here, with those of deleted tiles.
        if len(land) > MAX_PATCHES // 4:
            land.keep_only(blocks_around([*grown, *wanted]))


def _next_growth(ready: list[Patch], out_of_view: set[Patch], middle: HexPos) -> GrowPatches:
    """Returns the command that grows the patches nearest to the view's middle, and forgets far ones to make room."""
    # The patches of one block grow together, which keeps the area that the renderer must repaint small.
    middle_block = HexPos(*block_key(middle))
    ready = sorted(ready, key=lambda patch: middle.distance(first_hex(patch)))
    ready.sort(key=lambda patch: (middle_block.distance(HexPos(*block_of(patch))), block_of(patch)))
    grow = ready[:_MAX_PATCHES_PER_FRAME]
    excess = max(0, len(resource(GrownPatches).patches) + len(grow) - MAX_PATCHES)
    furthest_first = sorted(out_of_view, key=lambda patch: -middle.distance(first_hex(patch)))
    return GrowPatches(tuple(grow), tuple(furthest_first[:excess]))


class WorldFramingSystem(esper.Processor):
    """Puts the Camera where the last world's stood, or round the whole of a finite world, and limits its zoom."""

    def __init__(self) -> None:
        # The layout of the last frame. A world has another outline once its hexes turn from pointy to flat.
        self._layout: Layout | None = None

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        layout = resource(Layout)
        previous = resource(Viewpoint).camera
        if self._layout is None and previous:
            camera.x = previous.x
            camera.y = previous.y
        elif rules().world.is_finite and (layout != self._layout or resource(Controls).pressed("home")):
            _frame_whole_world(camera)
        self._layout = layout
        furthest = _furthest_zoom(camera)
        camera.goal_zoom = max(camera.goal_zoom, furthest)
        if camera.zoom < furthest:
            camera.set_zoom(furthest)


def _furthest_zoom(camera: Camera) -> float:
    """Returns the zoom at which the window shows _MAX_HEXES_IN_VIEW. A smaller world needs no such limit."""
    world = rules().world
    if world.is_finite and world.hex_count <= _MAX_HEXES_IN_VIEW:
        return FURTHEST_ZOOM
    layout = resource(Layout)
    hex_area = 0.75 * layout.width * layout.height
    return max(FURTHEST_ZOOM, math.sqrt(camera.width * camera.height / (_MAX_HEXES_IN_VIEW * hex_area)))


def _frame_whole_world(camera: Camera) -> None:
    """Fits a finite world into the part of the window that lies left of the panels."""
    bounds = _world_bounds().grown(resource(Layout).width)
    spacing = resource(Theme).spacing
    panel_width = (spacing.minimap[0] + 4 * spacing.padding) * camera.interface_scale / camera.pixel_ratio
    zoom_for_width = (camera.width - panel_width) / (bounds.right - bounds.left)
    zoom_for_height = camera.height / (bounds.top - bounds.bottom)
    camera.zoom = max(_furthest_zoom(camera), min(zoom_for_width, zoom_for_height, NEAREST_ZOOM))
    camera.goal_zoom = camera.zoom
    camera.x, camera.y = bounds.middle
    camera.pan(panel_width / 2, 0)


def _world_bounds() -> Rect:
    """Returns the area, in world pixels, that holds the centres of all hexes of a finite world."""
    world = rules().world
    corner, (q_count, r_count) = world.box
    qs = range(corner.q, corner.q + q_count)
    rs = range(corner.r, corner.r + r_count)
    # The outermost hexes of a hexagon lie on the rim of its box, and so do two opposite corners of a rectangle.
    rim = chain(product((qs[0], qs[-1]), rs), product(qs, (rs[0], rs[-1])))
    xs, ys = zip(*(resource(Layout).to_pixels(q, r) for q, r in rim if world.holds(q, r)), strict=True)
    return Rect(min(xs), min(ys), max(xs), max(ys))


class EditViewSystem(esper.Processor):
    """Reads the key "edit view" in Controls, and asks the window to open the tiles in view in the editor."""

    def process(self, dt: float) -> None:
        controls = resource(Controls)
        if not controls.pressed("edit view"):
            return
        drawn_map = _map_of_view()
        if drawn_map.tiles:
            controls.ask(EditMap(drawn_map))
        else:
            tell("There is no land in view to edit.")


def _map_of_view() -> LayTiles:
    camera = resource(Camera)
    layout = resource(Layout)
    view = camera.view.grown(layout.width / 2)
    in_view = set(hexes_in(view, layout))
    landmarks = Landmarks(center=layout.pick(camera.x, camera.y))
    return replace(tiles_as_drawn_map(in_view), landmarks=landmarks)


def world_panel() -> Panel:
    """Returns the panel with the turn, the world's code, and a button for each of the world view's keys."""
    bindings = resource(Bindings).by_name
    is_explaining = resource(Controls).diagram == "explain"
    return turns_panel(
        key_button("changes", "List the changes") if "changes" in bindings else None,
        key_button("explain", "Explain a tile", selected=is_explaining) if "explain" in bindings else None,
        Gap(0, 2),
        key_button("next world", "Next world"),
        key_button("edit view", "Edit this view"),
    )
