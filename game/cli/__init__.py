"""The command line: its arguments, and a file for what each command does."""

from game.cli.arguments import run
from game.spec import HEXFARER

__all__ = ["main", "run"]


def main() -> None:
    run(HEXFARER)
