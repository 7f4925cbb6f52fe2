"""Makes or reads the details of a save that no public name reaches."""

from game import Game
from game.saves.save_file import read_save


def save_without_its_map_command(game):
    """Saves an expedition on a drawn map as old releases did, without the command that laid the map."""
    with Game(1) as generated:
        game._packed_setup = generated._packed_setup
    return game.save()


def logged_values(path):
    """Returns a save's log of commands as it is stored. A number there stands for that many ticks."""
    return read_save(path).log.commands
