"""The game's name, command and modes. Its code is in plugin.py."""

from game import GameSpec, run

SPEC = GameSpec(
    name="My Game",
    command="my-game",
    package=__name__,
    tagline="Find the coins before dark.",
    modes={"stroll": "A stroll", "race": "A race"},
)


def main() -> None:
    run(SPEC)
