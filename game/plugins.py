"""The built-in plugins, in the order in which they are built. A game's own code follows, and then its mods'."""

from systems.actors import actors_plugin
from systems.core import core_plugin
from systems.core.app import Plugin
from systems.debug import debug_plugin
from systems.expedition import expedition_plugin
from systems.generation import generation_plugin
from systems.input import input_plugin
from systems.land import land_plugin
from systems.picking import picking_plugin
from systems.render import render_plugin
from systems.render.offscreen import Offscreen
from systems.sandbox import sandbox_plugin
from systems.ui import ui_plugin

# Posters reach the renderer through here, as games do.
__all__ = ["KERNEL", "OPTIONAL", "PLAY", "VIEW", "Offscreen"]

# Only a window has these.
VIEW: dict[str, Plugin] = {
    "input": input_plugin.build,
    "picking": picking_plugin.build,
    "menus": input_plugin.build_menus,
    "ui": ui_plugin.build,
    "minimap": ui_plugin.build_minimap,
    "tile facts": ui_plugin.build_tile_facts,
    "render": render_plugin.build,
    "debug": debug_plugin.build,
}
PLAY: dict[str, Plugin] = {
    "core": core_plugin.build,
    "generation": generation_plugin.build,
    "actors": actors_plugin.build,
    "land": land_plugin.build,
    "sandbox": sandbox_plugin.build,
}
# A game can remove any plugin but these. "screens" is the window's title and pause menu.
KERNEL = ("core", "input", "picking", "generation", "render", "menus", "screens")
# A game has those that its spec builds on. The rules of each are in the folder of its name in assets/rules.
OPTIONAL: dict[str, Plugin] = {"expedition": expedition_plugin.build}
