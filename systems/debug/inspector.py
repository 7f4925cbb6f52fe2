"""The inspector: systems and their times, entities, the hovered hex, and the latest mail. Play can pause for it."""

from collections.abc import Callable
from functools import lru_cache
from itertools import groupby, islice

import esper

from components import Command, HexPos, Sprite, Terrain
from components.ui.view_state import Clock, Controls, Hover, Playback
from components.ui.widgets import Grid, Label, Panel, column
from systems import resource, tile_at
from systems.core.messages import MessageQueue
from systems.core.registries import SavedClasses
from systems.core.resources import RESOURCES
from systems.core.tiles import Tiles

_REFRESH_SECONDS = 0.25
_RECENT_LINES = 10
_LONGEST_LINE = 130


def readout(describe: Callable[[], Panel]) -> Callable[[], Panel | None]:
    """Figures that changed every frame could not be read, so they are taken a few times a second."""
    taken_at = lru_cache(maxsize=1)(lambda tick: describe())

    def panel() -> Panel | None:
        is_open = "inspector" in resource(Controls).switched_on
        return taken_at(resource(Clock).now // _REFRESH_SECONDS) if is_open else None

    return panel


def systems_panel() -> Panel:
    times = resource(Playback).times
    rows = tuple(
        (_small(phase, "quiet"), _small(name), _small(f"{1000 * took:5.2f}")) for (phase, name), took in times.items()
    )
    heading = Label(f"Systems: {1000 * sum(times.values()):.1f} ms", "heading")
    return Panel(column(heading, Grid(rows, dense=True)), "left", solid=False, layer=3)


def world_panel() -> Panel:
    # Asking esper for the three that every tile has would walk all tiles.
    kinds = [kind for kind in resource(SavedClasses).names if kind not in (Terrain, Sprite)]
    owners = {kind: {entity for entity, _ in esper.get_component(kind)} - {RESOURCES} for kind in kinds}
    others = sorted(entity for entity in set().union(*owners.values()) if not esper.has_component(entity, Terrain))
    counts = [f"{len(resource(Tiles).at):,} tiles", f"{len(others):,} others"]
    counts += [f"{kind.__name__} {len(entities):,}" for kind, entities in owners.items() if entities]

    pos = resource(Hover).pos
    hovered = [entity for entity in others if pos and esper.try_component(entity, HexPos) == pos]
    lines = []
    for entity in filter(None, [pos and tile_at(pos), *hovered]):
        lines += [_small(f"entity {entity}", "accent"), *map(_small, map(repr, esper.components_for_entity(entity)))]

    mail = []
    for _, run in islice(groupby(reversed(resource(MessageQueue).recent), type), _RECENT_LINES):
        last, *earlier = run
        text = f"{len(earlier) + 1} × {last!r:.55}" if earlier else f"{last!r:.62}"
        mail.append(_small(text, "accent" if isinstance(last, Command) else None))

    content = column(
        Label("Entities", "heading"),
        _small(", ".join(counts), longest=400),
        Label("Under the pointer", "heading"),
        *lines or [_small("nothing")],
        Label("Commands and events, latest first", "heading"),
        *mail,
        dense=True,
    )
    return Panel(content, "right", max_width=430, solid=False, layer=3)


def _small(text: str, color: str | None = None, longest: int = _LONGEST_LINE) -> Label:
    return Label(text if len(text) <= longest else f"{text[:longest]}...", "code", color)


class PlaybackSystem(esper.Processor):
    """Reads Controls. Writes Playback."""

    def process(self, dt: float) -> None:
        playback, controls = resource(Playback), resource(Controls)
        playback.single_step = controls.pressed("single step")
        playback.paused = playback.single_step or playback.paused != controls.pressed("pause")


def pause_sign() -> Panel | None:
    if not resource(Playback).paused:
        return None
    mail = resource(MessageQueue)
    waiting = f"{len(mail.commands)} commands and {len(mail.events) + len(mail.beats)} events wait"
    return Panel(column(Label("Play is paused", "heading"), Label(waiting, "quiet"), align="center"), "top")
