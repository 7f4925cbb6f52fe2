"""The data of a game in which several sides take turns. docs/two-players.md shows how to build such a game."""

from dataclasses import dataclass

from components.grid import HexPos
from components.messages import Beat, Command
from components.saving import saved_as


@saved_as("side")
@dataclass(frozen=True)
class Side:
    """A component that makes its entity one of the game's players. Sides take turns in the order of their creation.

        esper.create_entity(Side("blue", "#5aa2ff"), Purse(10))
        esper.create_entity(Side("red", "#ff6a5c", bot="raider"), Purse(10))

    Create the sides on `Start`. Whatever else belongs to a side, such as its gold, goes on the same entity.
    """

    id: str
    """Any name. Actors with the `Faction` of this id are the side's units, and that faction's fog is the side's."""
    color: str = "text"
    """The colour of the side's name on the screen: "#rrggbb", or a name from the theme."""
    bot: str | None = None
    """The name of the bot that plays this side in the window, as given to `App.add_bot`, or None for a person."""
    home: HexPos | None = None
    """The hex on which this side's camera starts, or None for the game's `Home`."""

    @property
    def name(self) -> str:
        """Returns the name that the player reads, such as "Blue army" for the id "blue_army"."""
        name = self.id.replace("_", " ")
        return name[:1].upper() + name[1:]


@saved_as("defeated")
@dataclass(frozen=True)
class Defeated:
    """A tag for the entity of a `Side` that is out of the game, and gets no more turns. `defeat` adds it."""


@saved_as("current_side")
@dataclass(frozen=True)
class CurrentSide:
    """A resource with the id of the `Side` whose turn it is. The engine sets it, and `current_side` reads it."""

    id: str


@saved_as("end_turn")
@dataclass(frozen=True)
class EndTurn(Command):
    """The command with which a person or a bot ends their turn. The engine answers it by calling `end_turn()`."""


@saved_as("side_turn_began")
@dataclass(frozen=True)
class SideTurnBegan(Beat):
    """This event reports that the turn of the side with the id `side` has begun. It is the moment to pay income.

    The engine refills the movement points of that side's units before your systems get the event.
    """

    side: str
