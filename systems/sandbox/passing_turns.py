import esper

from components import TurnEnded
from components.world.editing import PassTurn
from systems import emit, inbox


class TurnSystem(esper.Processor):
    """Reads PassTurn. Writes TurnEnded."""

    def process(self, dt: float) -> None:
        if inbox(PassTurn):
            emit(TurnEnded())
