"""The command line: its arguments, and a file for what each command does."""

from game.cli.arguments import main

__all__ = ["main"]
