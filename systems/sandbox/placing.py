"""Places sites, states, the start and other marks, and names sites."""

from dataclasses import replace

import esper

from components import HexPos, Notice, Site
from components.features import Landmarks, sanitize_name
from components.resources import Seed
from components.sandbox import MarksChanged, NameSite, PlaceMark, PlaceSite, PlaceStart, PlaceState
from systems import emit, inbox, resource, rules, set_resource, set_state, tile_at
from systems.generation.site_pass import site_name
from systems.terrain.queries import cell_at

_NAMES_TRIED = 64


class PlacingSystem(esper.Processor):
    """Reads PlaceSite, PlaceState, PlaceStart and PlaceMark. Writes Site, States, Landmarks and MarksChanged."""

    def process(self, dt: float) -> None:
        for command in inbox(object):
            if not isinstance(command, PlaceSite | PlaceState | PlaceStart | PlaceMark):
                continue
            pos = command.pos
            tile = tile_at(pos)
            marks = resource(Landmarks)
            if tile is None:
                emit(Notice("There is no tile there to place it on."))
            elif isinstance(command, PlaceStart):
                set_resource(replace(marks, start=None if marks.start == pos else pos))
                emit(MarksChanged())
            elif isinstance(command, PlaceMark):
                others = tuple(mark for mark in marks.marks if mark != (command.kind, pos))
                set_resource(replace(marks, marks=others if others != marks.marks else (*others, (command.kind, pos))))
                emit(MarksChanged())
            elif isinstance(command, PlaceState):
                if command.state in rules().state:
                    set_state([pos], command.state, command.state not in cell_at(pos).states)
                else:
                    emit(Notice(f'There is no state "{command.state}".'))
            elif command.site not in rules().site:
                emit(Notice(f'There is no site "{command.site}".'))
            else:
                removed = esper.try_remove_component(tile, Site)
                if removed is None or removed.id != command.site:
                    esper.add_component(tile, Site(command.site, _fresh_name(command.site, pos)))


class RenamingSystem(esper.Processor):
    """Reads NameSite. Writes Site."""

    def process(self, dt: float) -> None:
        for command in inbox(NameSite):
            tile, name = tile_at(command.pos), sanitize_name(command.name)
            if not (tile and (site := esper.try_component(tile, Site))):
                emit(Notice("There is no site there to name."))
            else:
                esper.add_component(tile, replace(site, name=name))


def _fresh_name(site: str, pos: HexPos) -> str:
    """Sites that stand closer than any would grow are dealt one name, so the later takes that of a hex further on."""
    taken, spacing = {other.name for _, other in esper.get_component(Site)}, rules().site[site].spacing
    steps = (HexPos(*divmod(number, 8)) * spacing for number in range(_NAMES_TRIED))
    names = [site_name(resource(Seed).text, rules(), site, pos + step) for step in steps]
    return next((name for name in names if name not in taken), names[0])
