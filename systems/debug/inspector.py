"""The inspector: systems and their times, entities, the hovered hex, and the latest mail. Play can pause for it."""

import math
from itertools import groupby, islice

import esper

from components import Command, HexPos, Sprite, Terrain
from components.ui.view_state import Clock, Controls, Hover, Playback
from components.ui.widgets import Grid, Label, Panel, column
from systems import resource, tile_at
from systems.core.mail import Mail
from systems.core.registries import SavedClasses
from systems.core.resources import RESOURCES
from systems.core.tiles import Tiles

_REFRESH_SECONDS = 0.25
_RECENT_LINES = 10
_LONGEST_LINE = 130


class Readout:
    """Figures that changed every frame could not be read, so they are taken a few times a second."""

    def __init__(self) -> None:
        self._taken_at = -math.inf
        self._panels: tuple[Panel | None, Panel | None] = (None, None)

    def systems(self) -> Panel | None:
        return self._current()[0]

    def world(self) -> Panel | None:
        return self._current()[1]

    def _current(self) -> tuple[Panel | None, Panel | None]:
        if "inspector" not in resource(Controls).switched_on:
            return None, None
        now = resource(Clock).now
        if now - self._taken_at > _REFRESH_SECONDS:
            self._panels, self._taken_at = (_systems(), _world()), now
        return self._panels


def _systems() -> Panel:
    times = resource(Playback).times
    rows = tuple(
        (_small(phase, "quiet"), _small(name), _small(f"{1000 * took:5.2f}")) for (phase, name), took in times.items()
    )
    heading = Label(f"Systems: {1000 * sum(times.values()):.1f} ms", "heading")
    return Panel(column(heading, Grid(rows, dense=True)), "left", solid=False, layer=3)


def _world() -> Panel:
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
    for _, run in islice(groupby(reversed(resource(Mail).recent), type), _RECENT_LINES):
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
    mail = resource(Mail)
    waiting = f"{len(mail.commands)} commands and {len(mail.events) + len(mail.beats)} events wait"
    return Panel(column(Label("Play is paused", "heading"), Label(waiting, "quiet"), align="center"), "top")
