"""Makes the commands that only the window and the command line send, and lets a test ask a bot for its command."""

from components import Landmarks
from components.messages import LayTiles, ReloadRules
from game.mods.loading import load_mods
from systems.core.bots import ask_bot, new_bot


def reloading(*mods):
    """Returns the command that hot reload sends once a game's mods have been edited into these."""
    return ReloadRules(load_mods(mods).rules.document)


def drawn_map(terrains, *, landmarks=None, **features):
    """Returns the command that `--map` sends for a map, from a dict of each hex's terrain.

    `features` may be `sites`, `rivers`, `roads` and `states`. Each is a dict from a hex to its component.
    """
    pairs = {name: tuple(by_hex.items()) for name, by_hex in features.items()}
    return LayTiles(tuple(terrains.items()), landmarks=landmarks or Landmarks(), **pairs)


def bot_named(name):
    """Returns a new bot of the active game. Use it to see a command before it is played, and else `game.play_bot`."""
    return new_bot(name)


def bot_command(name):
    """Returns a bot's next command, and leaves the game's random streams as they are."""
    return ask_bot(new_bot(name))
