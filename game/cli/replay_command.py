"""`hexfarer replay`"""

from pathlib import Path

from components.errors import UserError
from game.cli.replay import replay as run_again
from game.terminal import say

_MOST_LINES = 20


def replay(save: Path, mods: list[str]) -> None:
    commands, differences = run_again(save, mods)
    if len(differences) > _MOST_LINES:
        differences[_MOST_LINES:] = [f"And {len(differences) - _MOST_LINES:,} more differences."]
    if differences:
        raise UserError("\n".join(differences))
    say(f"{commands:,} commands reach the saved state.")
