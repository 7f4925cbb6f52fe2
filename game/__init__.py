"""The program: the command line, the running game, its window, and its files."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from game.game import Game

__all__ = ["Game"]


def __getattr__(name: str) -> object:
    # Imported on demand, so that `hexfarer --help` does not wait for numpy.
    if name != "Game":
        raise AttributeError(name)
    from game.game import Game

    return Game
