"""Questions about the sides of a game, and the choice of the side that plays next. turns.py runs their turns."""

import esper

from components import Defeated, Ending, Side, SideTurnBegan
from components.errors import UserError, suggestion
from components.sides import CurrentSide
from systems.core.messages import emit
from systems.core.registries import PlayRegistry
from systems.core.resources import resource, set_resource, try_resource


def sides() -> list[Side]:
    """Returns every `Side` in the order of play, including the defeated ones. Most solo games have none."""
    return [side for _, side in sorted(esper.get_component(Side))]


def side_entity(side: str) -> int:
    """Returns the entity of the `Side` with this id, on which a game keeps that side's own components.

    For example, `esper.component_for_entity(side_entity("red"), Purse)` is red's purse.
    """
    entities = {found.id: entity for entity, found in esper.get_component(Side)}
    if side not in entities:
        raise UserError(f'There is no side "{side}". {suggestion(str(side), entities)}')
    return entities[side]


def current_side() -> Side:
    """Returns the `Side` whose turn it is. During the stages that end a round, that is the side that played last."""
    current = try_resource(CurrentSide)
    if current:
        return esper.component_for_entity(side_entity(current.id), Side)
    if not sides():
        raise UserError("This game has no sides. On Start, create an entity with a Side for each player.")
    return sides()[0]


def is_defeated(side: str) -> bool:
    """Returns whether the side with this id is out of the game."""
    return esper.has_component(side_entity(side), Defeated)


def defeat(side: str) -> None:
    """Puts the side with this id out of the game, so that it gets no more turns. Its units stay where they are.

    When only one side is left, the game ends with that side as the winner, unless you have set an `Ending` of your own.
    If the last sides are defeated in the same frame, the game ends in a draw.
    """
    esper.add_component(side_entity(side), Defeated())


def next_side_in_round() -> Side | None:
    """Returns the first undefeated side after the current one, or None if the round is complete."""
    all_sides = sides()
    later_sides = all_sides[all_sides.index(current_side()) + 1 :]
    return next((side for side in later_sides if not is_defeated(side.id)), None)


def begin_round() -> None:
    """Begins the turn of the first undefeated side. Raises UserError if the sides are not set up properly."""
    ids = [side.id for side in sides()]
    bots = dict(resource(PlayRegistry).bots)
    for side in sides():
        if ids.count(side.id) > 1:
            raise UserError(f'Two sides have the id "{side.id}".')
        if side.bot is not None and side.bot not in bots:
            advice = suggestion(str(side.bot), bots) if bots else "Add it with app.add_bot."
            raise UserError(f'The side "{side.id}" is played by "{side.bot}", but there is no such bot. {advice}')
    begin_turn_of(next(side for side in sides() if not is_defeated(side.id)))


def begin_turn_of(side: Side) -> None:
    set_resource(CurrentSide(side.id))
    emit(SideTurnBegan(side.id))


def ending_by_defeats() -> Ending | None:
    """Returns the `Ending` of a game in which defeats have left one side or none. Otherwise it returns None."""
    left = [side for side in sides() if not is_defeated(side.id)]
    if not left:
        return Ending("draw", "No side is left.", headline="A draw")
    if len(left) == 1 and len(sides()) > 1:
        return Ending("won", "No other side is left.", winner=left[0].id)
    return None
