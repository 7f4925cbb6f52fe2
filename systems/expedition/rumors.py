"""Marks sites that the party has only heard of."""

import esper

from components.expedition.events import Befalls, Happened, Revealed
from systems import emit, inbox, is_known, rules
from systems.expedition.queries.figures import here, next_beacon
from systems.expedition.queries.forecast import is_blighted
from systems.generation.grids import site_at

_RUMOR_REACH = 16


class RumorSystem(esper.Processor):
    """Reads Befalls. Writes Revealed, for the unknown sites that lie least out of the way."""

    def process(self, dt: float) -> None:
        for count in filter(None, (befalls.effects.rumors for befalls in inbox(Befalls))):
            start, goal = here(), next_beacon() or here()
            unknown = [
                pos for pos in start.spiral(_RUMOR_REACH) if not is_known(pos) and site_at(pos) and not is_blighted(pos)
            ]
            told = sorted(unknown, key=lambda pos: start.distance(pos) + 1.7 * pos.distance(goal))[:count]
            names = [rules().site.name_of(site_at(pos) or "").lower() for pos in told]
            emit(Happened(f"Marked on the map: {', '.join(names)}." if told else "The rumours come to nothing."))
            emit(Revealed(tuple(near for pos in told for near in pos.spiral(1))))
