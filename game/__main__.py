"""Lets `python -m game` run the `hexfarer` command."""

from game.cli import main

main()
