"""What makes a game. The rest of this package names no mode, and asks a spec."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from game.storage.folders import ASSETS
from systems.actors import actors_plugin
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
__all__ = ["HEXFARER", "GameSpec", "Offscreen"]


@dataclass(frozen=True)
class GameSpec:
    """`rules` is the folder of its base rules. Plugins are built in order: `view`, for a window, then `play`."""

    name: str
    rules: Path
    view: Mapping[str, Plugin]
    play: Mapping[str, Plugin]
    # The mode that players and bots play, and the one that edits maps.
    main_mode: str
    editor_mode: str


HEXFARER = GameSpec(
    name="Hexfarer",
    rules=ASSETS / "rules",
    view={
        "input": input_plugin.build,
        "picking": picking_plugin.build,
        "ui": ui_plugin.build,
        "debug": debug_plugin.build,
        "render": render_plugin.build,
    },
    play={
        "generation": generation_plugin.build,
        "actors": actors_plugin.build,
        "land": land_plugin.build,
        "sandbox": sandbox_plugin.build,
        "expedition": expedition_plugin.build,
    },
    main_mode="expedition",
    editor_mode="sandbox",
)
