"""The command line. Each command imports its own work, so that --help needs neither time nor OpenGL."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from components.errors import UserError
from game.terminal import warn

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


class Orientation(StrEnum):
    flat = "flat"
    pointy = "pointy"


class Picker(StrEnum):
    rounding = "rounding"
    table = "table"


Seed = Annotated[str | None, typer.Option(metavar="S", help="Any integer or text. Left out: a random one.")]
Mods = Annotated[
    list[str] | None,
    typer.Option("--mod", metavar="M", help="A folder, a .toml file or a bundled mod. Repeat it: later ones win."),
]
Hexes = Annotated[Orientation | None, typer.Option(help="Flat or pointy hexes, in place of the setting.")]


@cli.callback(invoke_without_command=True)
def play(
    context: typer.Context,
    seed: Seed = None,
    mods: Mods = None,
    sandbox: Annotated[bool, typer.Option("--sandbox", help="Grow a world by hand, from one tile.")] = False,
    orientation: Hexes = None,
    picker: Annotated[Picker | None, typer.Option(help="The mouse's picker, in place of the setting.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Print each command as the game takes it.")] = False,
) -> None:
    """Explore a hex world that grows at the edge of sight. With no command, opens the game's window."""
    if context.invoked_subcommand:
        if any(value not in (None, False, (), []) for value in context.params.values()):
            raise UserError(f"Put the options after the command: hexfarer {context.invoked_subcommand} --help")
        return
    from game.subcommands.play import play

    overrides = {"orientation": orientation, "picker": picker}
    play(seed, mods or [], sandbox, {key: value.value for key, value in overrides.items() if value}, verbose)


@cli.command("map")
def draw_map(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="A .png or .csv file.")],
    seed: Seed = None,
    radius: Annotated[int, typer.Option(metavar="R", help="Every hex within this many of the centre.")] = 40,
    center: Annotated[str, typer.Option(metavar="Q,R", help="In axial coordinates.")] = "0,0",
    mods: Mods = None,
    orientation: Hexes = None,
) -> None:
    """Write a part of the world as a picture or a table."""
    from game.subcommands.draw_map import draw_map

    draw_map(output, seed, radius, center, mods or [], orientation.value if orientation else None)


@cli.command()
def check(mods: Annotated[list[str] | None, typer.Argument(metavar="M...", help="Mods, in order.")] = None) -> None:
    """List every fault in some mods, and describe the world that they make."""
    from game.subcommands.check import check

    check(mods or [])


@cli.command("new-mod")
def new_mod(folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder.")]) -> None:
    """Write a working mod to start from."""
    from game.subcommands.new_mod import new_mod

    new_mod(folder)


@cli.command()
def reference(
    mods: Mods = None,
    json_schema: Annotated[bool, typer.Option("--json-schema", help="For editors, in place of Markdown.")] = False,
) -> None:
    """Print every key that a rules file may have."""
    from game.subcommands.reference import print_reference

    print_reference(mods or [], json_schema)


def main() -> None:
    try:
        cli(prog_name="hexfarer")
    except UserError as error:
        warn(str(error))
        sys.exit(1)
