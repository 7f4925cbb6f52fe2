"""The program: the command line, the running game, its window, and its files."""

from typing import TYPE_CHECKING

from game.spec import HEXFARER, GameSpec

__all__ = ["HEXFARER", "Game", "GameSpec", "run"]

if TYPE_CHECKING:
    from game.cli import run
    from game.game import Game
else:

    def __getattr__(name: str) -> object:
        # Imported on demand, so that `--help` does not wait for numpy.
        if name == "Game":
            from game.game import Game

            return Game
        if name == "run":
            from game.cli import run

            return run
        raise AttributeError(name)
