"""The built-in plugins, in the order in which they are built. A game's own code is built next, and mods last."""

from systems.actors import actors_plugin
from systems.core import turns
from systems.core.app import Plugin
from systems.debug import debug_plugin
from systems.expedition import expedition_plugin
from systems.generation import generation_plugin
from systems.input import input_plugin, menus_plugin, sides_plugin
from systems.land import land_plugin
from systems.picking import picking_system
from systems.render import render_plugin
from systems.render.map_view import Offscreen
from systems.sandbox import sandbox_plugin, world_view_plugin
from systems.ui import ui_plugin

# An import rule lets no other module of `game` import the renderer. The code that exports a map as a poster needs the
# renderer's `Offscreen`, so that class is re-exported here. So is the world view, which is built after the mods.
__all__ = ["KERNEL_PLUGINS", "OPTIONAL_PLUGINS", "PLAY_PLUGINS", "VIEW_PLUGINS", "Offscreen", "world_view_plugin"]

# These plugins are built only when the game has a window.
VIEW_PLUGINS: dict[str, Plugin] = {
    "input": input_plugin.build,
    "picking": picking_system.build,
    "menus": menus_plugin.build,
    "sides": sides_plugin.build,
    "hand-over": sides_plugin.build_hand_over,
    "ui": ui_plugin.build,
    "minimap": ui_plugin.build_minimap,
    "tile facts": ui_plugin.build_tile_facts,
    "render": render_plugin.build,
    "debug": debug_plugin.build,
}
# These plugins are built for every game, with or without a window.
PLAY_PLUGINS: dict[str, Plugin] = {
    "core": turns.build,
    "generation": generation_plugin.build,
    "actors": actors_plugin.build,
    "land": land_plugin.build,
    "sandbox": sandbox_plugin.build,
}
# `app.remove_plugin` refuses to remove these plugins. "screens" is the window's title screen and pause menu.
KERNEL_PLUGINS = ("core", "input", "picking", "generation", "render", "menus", "screens")
# These plugins are built only if `GameSpec.builds_on` names them. Their rules are in assets/rules/<plugin name>.
OPTIONAL_PLUGINS: dict[str, Plugin] = {"expedition": expedition_plugin.build}
