"""The package that runs games.

`Game` plays a game without a window. `GameSpec` and `run` turn a game of your own into a program.
"""

from typing import TYPE_CHECKING

from game.spec import HEXFARER, GameSpec

__all__ = ["HEXFARER", "Game", "GameSpec", "run"]

if TYPE_CHECKING:
    from game.cli import run
    from game.game import Game
else:

    def __getattr__(name: str) -> object:
        # These names are imported on first use, so that `--help` does not have to wait for numpy.
        if name == "Game":
            from game.game import Game

            return Game
        if name == "run":
            from game.cli import run

            return run
        raise AttributeError(name)
