"""Grows the map behind the title."""

import esper

from components import HexPos, Home, Start
from game.window.screens.requests import Spread
from systems import inbox, open_land, request_tiles, set_resource


class BackdropSystem(esper.Processor):
    """Reads Start and Spread. Writes Home and TilesWanted."""

    def process(self, dt: float) -> None:
        if inbox(Start):
            set_resource(Home(next(open_land(), HexPos(0, 0))))
        for spread in inbox(Spread):
            request_tiles(spread.center.spiral(spread.radius))
