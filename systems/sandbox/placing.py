"""Places sites, states, the start and other marks."""

from dataclasses import replace

import esper

from components import LookChanged, Notice, Site
from components.world.editing import PlaceMark, PlaceSite, PlaceStart, PlaceState
from components.world.world_state import Landmarks
from systems import emit, inbox, resource, rules, set_resource, set_state, tile_at
from systems.core.tiles import cell_at
from systems.sandbox.tile_copies import copy_of


class PlacingSystem(esper.Processor):
    """Reads PlaceSite, PlaceState, PlaceStart and PlaceMark. Writes Site, States, Landmarks, Edited and LookChanged."""

    def process(self, dt: float) -> None:
        for command in inbox(object):
            if not isinstance(command, PlaceSite | PlaceState | PlaceStart | PlaceMark):
                continue
            pos, marks, copy = command.pos, resource(Landmarks), copy_of(command.pos)
            if copy is None:
                emit(Notice("There is no tile there to place it on."))
            elif isinstance(command, PlaceStart):
                set_resource(replace(marks, start=None if marks.start == pos else pos))
                emit(copy)
            elif isinstance(command, PlaceMark):
                others = tuple(mark for mark in marks.marks if mark != (command.kind, pos))
                set_resource(replace(marks, marks=others if others != marks.marks else (*others, (command.kind, pos))))
                emit(copy)
            elif isinstance(command, PlaceState):
                if command.state in rules().state:
                    set_state([pos], command.state, command.state not in cell_at(pos).states)
                else:
                    emit(Notice(f'There is no state "{command.state}".'))
            elif command.site not in rules().site:
                emit(Notice(f'There is no site "{command.site}".'))
            else:
                removed = esper.try_remove_component(tile := tile_at(pos) or 0, Site)
                if removed is None or removed.id != command.site:
                    esper.add_component(tile, Site(command.site))
                emit(copy)
                emit(LookChanged((pos,)))
