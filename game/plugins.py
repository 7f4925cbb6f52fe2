"""Everything that the game is made of. To start another hex game, take the expedition off this list."""

from game.screens import plugin as screens
from systems.controls import plugin as controls
from systems.expedition import plugin as expedition
from systems.frame.app import Plugin
from systems.generation import plugin as generation
from systems.hud import plugin as hud
from systems.overlays import plugin as overlays
from systems.render import plugin as render
from systems.sandbox import plugin as sandbox

PLAY: dict[str, Plugin] = {"generation": generation.build, "sandbox": sandbox.build, "expedition": expedition.build}
VIEW: dict[str, Plugin] = {
    "controls": controls.build,
    "hud": hud.build,
    "overlays": overlays.build,
    "screens": screens.build,
    "render": render.build,
}
