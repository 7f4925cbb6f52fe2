"""Everything that the game is made of. To start another hex game, take the expedition off this list."""

from systems.core.app import Plugin
from systems.debug import debug_plugin
from systems.expedition import expedition_plugin
from systems.generation import generation_plugin
from systems.input import input_plugin
from systems.picking import picking_plugin
from systems.render import render_plugin
from systems.sandbox import sandbox_plugin
from systems.ui import ui_plugin

PLAY: dict[str, Plugin] = {
    "generation": generation_plugin.build,
    "sandbox": sandbox_plugin.build,
    "expedition": expedition_plugin.build,
}
VIEW: dict[str, Plugin] = {
    "input": input_plugin.build,
    "picking": picking_plugin.build,
    "ui": ui_plugin.build,
    "debug": debug_plugin.build,
    "render": render_plugin.build,
}
