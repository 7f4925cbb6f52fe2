import esper

from components.world.editing import PassTurn
from systems import inbox
from systems.actors import end_turn


class TurnSystem(esper.Processor):
    """Reads PassTurn. Ends the turn."""

    def process(self, dt: float) -> None:
        if inbox(PassTurn):
            end_turn()
