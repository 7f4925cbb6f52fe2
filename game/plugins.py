"""Everything that the game is made of. To start another hex game, take the expedition off this list."""

from collections.abc import Callable

from systems import App
from systems.controls import plugin as controls
from systems.expedition import plugin as expedition
from systems.generation import plugin as generation
from systems.hud import plugin as hud
from systems.overlays import plugin as overlays
from systems.sandbox import plugin as sandbox

Plugin = Callable[[App], None]


def render(app: App) -> None:
    # Imported only here, since arcade cannot be imported without OpenGL.
    from systems.render.plugin import build

    build(app)


PLAY: tuple[Plugin, ...] = (generation.build, sandbox.build, expedition.build)
VIEW: tuple[Plugin, ...] = (controls.build, hud.build, overlays.build, render)
