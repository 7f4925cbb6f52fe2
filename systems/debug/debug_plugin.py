"""The plugin "debug", which binds the keys for the explanatory diagrams, and provides the inspector.

The inspector (F4) shows how long each system takes, the entities, and the latest commands and events. F7 pauses the
game, and F8 runs it for a single frame.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby, islice

import esper

from components import Command, HexPos, Sprite, Terrain
from components.ui.view_state import Clock, Controls, Hover, Playback
from components.ui.widgets import Grid, Label, Panel, column
from systems import App, resource, tile_at
from systems.core.messages import MessageQueue
from systems.core.registries import SavedClasses
from systems.core.resources import RESOURCES
from systems.core.tiles import Tiles
from systems.debug import change_explanation, diagrams, explanation
from systems.debug.diagrams import DiagramSystem
from systems.view.viewer import faction_fog, viewed_faction

_REFRESH_SECONDS = 0.25
_MAX_MESSAGE_LINES = 10
_MAX_LINE_LENGTH = 130


def build(app: App) -> None:
    if app.mode == "title":
        return
    app.add_system(DiagramSystem(), "input", after="InputSystem")
    app.bind_key("construction", "F2", "How a hex is built")
    app.add_overlay(diagrams.construction_shapes)
    app.add_panel(diagrams.construction_panel)

    app.bind_key("picking", "F3", "How a pixel is picked")
    app.add_overlay(diagrams.picking_shapes)
    app.add_panel(diagrams.picking_panel)

    app.bind_key("explain", "X", "Why a tile is as it is")
    app.add_overlay(explanation.parent_link)
    app.add_panel(explanation.terrain_panel)
    app.add_panel(change_explanation.changes_panel)

    app.bind_key("inspector", "F4", "Inspector", always=True)
    app.bind_key("pause", "F7", "Pause or resume play", always=True)
    app.bind_key("single step", "F8", "Run one frame of play", always=True)
    app.add_system(PlaybackSystem(), "input", after="InputSystem")
    app.add_panel(_throttled(_systems_panel))
    app.add_panel(_throttled(_world_panel))
    app.add_panel(_pause_panel)


def _throttled(build_panel: Callable[[], Panel]) -> Callable[[], Panel | None]:
    """Wraps a panel so that it shows only while the inspector is open, and is rebuilt only a few times a second.

    The limit is there because nobody could read numbers that changed in every frame.
    """

    @lru_cache(maxsize=1)
    def panel_for_interval(interval: float, faction: str | None) -> Panel:
        return build_panel()

    def panel() -> Panel | None:
        is_open = "inspector" in resource(Controls).switched_on
        return panel_for_interval(resource(Clock).now // _REFRESH_SECONDS, viewed_faction()) if is_open else None

    return panel


def _systems_panel() -> Panel:
    """Returns the inspector's panel that lists the systems in running order, with their phases and times in ms."""
    times = resource(Playback).times
    rows = tuple(
        (_code_label(phase, "quiet"), _code_label(system), _code_label(f"{1000 * seconds:5.2f}"))
        for (phase, system), seconds in times.items()
    )
    heading = Label(f"Systems: {1000 * sum(times.values()):.1f} ms", "heading")
    return Panel(column(heading, Grid(rows, dense=True)), "left", solid=False, layer=3)


def _world_panel() -> Panel:
    """Returns the inspector's panel of entity counts, the entities under the pointer, and the latest messages."""
    if faction_fog():
        note = Label("Entities and events are not listed while the window shows one side's fog.", "quiet")
        return Panel(note, "right", max_width=430, solid=False, layer=3)
    # Terrain and Sprite are not counted, because every tile has both, and querying all tiles would be slow.
    classes = [kind for kind in resource(SavedClasses).names if kind not in (Terrain, Sprite)]
    entities_by_class = {kind: {entity for entity, _ in esper.get_component(kind)} - {RESOURCES} for kind in classes}
    all_entities = set().union(*entities_by_class.values())
    non_tiles = sorted(entity for entity in all_entities if not esper.has_component(entity, Terrain))
    counts = [f"{len(resource(Tiles).at):,} tiles", f"{len(non_tiles):,} others"]
    counts += [f"{kind.__name__} {len(entities):,}" for kind, entities in entities_by_class.items() if entities]
    hovered_lines = list(_hovered_entity_lines(non_tiles)) or [_code_label("nothing")]
    content = column(
        Label("Entities", "heading"),
        _code_label(", ".join(counts), max_length=400),
        Label("Under the pointer", "heading"),
        *hovered_lines,
        Label("Commands and events, latest first", "heading"),
        *_recent_message_lines(),
        dense=True,
    )
    return Panel(content, "right", max_width=430, solid=False, layer=3)


def _hovered_entity_lines(non_tiles: list[int]) -> Iterator[Label]:
    """Yields inspector lines that list each entity on the hovered hex, starting with the tile, and its components."""
    pos = resource(Hover).pos
    if pos is None:
        return
    standing_there = [entity for entity in non_tiles if esper.try_component(entity, HexPos) == pos]
    for entity in filter(None, [tile_at(pos), *standing_there]):
        yield _code_label(f"entity {entity}", "accent")
        yield from map(_code_label, map(repr, esper.components_for_entity(entity)))


def _recent_message_lines() -> Iterator[Label]:
    """Yields a line for each recent command or event, latest first. Consecutive ones of one class share a line."""
    runs = groupby(reversed(resource(MessageQueue).recent), type)
    for _, run in islice(runs, _MAX_MESSAGE_LINES):
        latest, *earlier = run
        text = f"{len(earlier) + 1} × {latest!r:.55}" if earlier else f"{latest!r:.62}"
        yield _code_label(text, "accent" if isinstance(latest, Command) else None)


def _code_label(text: str, color: str | None = None, max_length: int = _MAX_LINE_LENGTH) -> Label:
    """Returns a label in the style for code, with the text cut short after `max_length` characters."""
    return Label(text if len(text) <= max_length else f"{text[:max_length]}...", "code", color)


class PlaybackSystem(esper.Processor):
    """Updates `Playback` from two debug keys: one pauses or resumes the game, and the other runs a single frame."""

    def process(self, dt: float) -> None:
        playback = resource(Playback)
        controls = resource(Controls)
        playback.is_timing = "inspector" in controls.switched_on
        playback.single_step = controls.pressed("single step")
        if playback.single_step:
            playback.paused = True
        elif controls.pressed("pause"):
            playback.paused = not playback.paused


def _pause_panel() -> Panel | None:
    """Returns a panel that says that the game is paused and how many messages wait, or None if it is not paused."""
    if not resource(Playback).paused:
        return None
    queue = resource(MessageQueue)
    waiting = f"{len(queue.commands)} commands and {len(queue.events) + len(queue.beats)} events wait"
    return Panel(column(Label("Play is paused", "heading"), Label(waiting, "quiet"), align="center"), "top")
