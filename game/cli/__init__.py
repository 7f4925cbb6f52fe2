"""The command line. Each command imports its own work, so that --help needs neither time nor OpenGL.
Keeps Python's search for garbage out of the way.
The command line."""

import gc
import json
import sys
from contextlib import suppress
from enum import StrEnum
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

import typer

from components.errors import UserError
from game.seeds import parse_typed_seed
from game.spec import EDITOR_MODE, HEXFARER, GameSpec, current_spec, set_current_spec
from game.terminal import say, warn

cli = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Orientation(StrEnum):
    flat = "flat"
    pointy = "pointy"


class Picker(StrEnum):
    rounding = "rounding"
    table = "table"


Seed = Annotated[
    str | None, typer.Option(metavar="S", parser=parse_typed_seed, help="Any integer or text. Left out: a random one.")
]
Mods = Annotated[
    list[str] | None,
    typer.Option("--mod", metavar="M", help="A folder, .zip, .toml or bundled mod. Repeat it: later ones win."),
]
Mode = Annotated[str | None, typer.Option(metavar="ID", help="One of the game's or a mod's. Left out: the usual one.")]
Map = Annotated[Path | None, typer.Option("--map", metavar="FILE", help="A Tiled hex map, or a CSV one.")]
Hexes = Annotated[Orientation | None, typer.Option(help="Flat or pointy hexes, in place of the setting.")]


@cli.callback(invoke_without_command=True)
def play(
    context: typer.Context,
    seed: Seed = None,
    mods: Mods = None,
    mode: Mode = None,
    sandbox: Annotated[bool, typer.Option("--sandbox", help="Grow a world by hand, from one tile.")] = False,
    load: Annotated[Path | None, typer.Option(metavar="SAVE", help="Continue a saved game.")] = None,
    source: Map = None,
    orientation: Hexes = None,
    picker: Annotated[Picker | None, typer.Option(help="The mouse's picker, in place of the setting.")] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="Print each command as the game takes it.")] = False,
) -> None:
    spec = current_spec()
    if context.invoked_subcommand:
        if any(value not in (None, False, (), []) for value in context.params.values()):
            raise UserError(f"Put the options after the command: {spec.command} {context.invoked_subcommand} --help")
        return
    if version:
        number = "(not installed)"
        with suppress(metadata.PackageNotFoundError):
            number = metadata.version(spec.command)
        say(f"{spec.name} {number}")
        return
    if sandbox and mode:
        raise UserError("The sandbox is a mode of its own, so --sandbox takes no --mode.")
    from game.cli.play_command import play

    choices = {"orientation": orientation, "picker": picker}
    overrides = {key: choice.value for key, choice in choices.items() if choice}
    play(seed, mods or [], EDITOR_MODE if sandbox else mode, load, source, overrides, verbose)


@cli.command("map")
def draw_map(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="A .png, .csv, .tmx or .tmj file.")],
    seed: Seed = None,
    radius: Annotated[
        int | None,
        typer.Option(metavar="R", help="Every hex this near the centre. Left out: 40, or all of a finite world."),
    ] = None,
    center: Annotated[str | None, typer.Option(metavar="Q,R", help="In axial coordinates. Left out: 0,0.")] = None,
    mods: Mods = None,
    source: Map = None,
    orientation: Hexes = None,
    turns: Annotated[int, typer.Option(metavar="N", help="Let so many turns of the land's changes pass first.")] = 0,
    art: Annotated[bool, typer.Option("--art", help="A .png poster, drawn as in the game. It needs OpenGL.")] = False,
    hex_size: Annotated[
        int | None, typer.Option(metavar="PX", help="With --art: a hex's width, from 4 to 1,000. Left out: to suit.")
    ] = None,
) -> None:
    """Write a part of the world as a picture, a table or a Tiled map."""
    from game.cli.map_command import draw_map

    draw_map(
        output,
        seed,
        radius,
        center,
        mods or [],
        source,
        orientation.value if orientation else None,
        turns,
        art,
        hex_size,
    )


@cli.command()
def check(
    mods: Annotated[list[str] | None, typer.Argument(metavar="M", help="Mods, in order.")] = None,
    more: Annotated[list[str] | None, typer.Option("--mod", hidden=True)] = None,
    run_code: Annotated[bool, typer.Option("--run-code", help="Run the mods' Python, to check its keys too.")] = False,
) -> None:
    """List every fault in some mods, and describe the world that they make."""
    from game.cli.check_command import check

    check([*(more or []), *(mods or [])], run_code)


@cli.command("new-mod")
def new_mod(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder.")],
    system: Annotated[bool, typer.Option("--system", help="Start from a system in Python, and its test.")] = False,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="MAP", help="Make terrains of a Tiled map's own tiles.")
    ] = None,
    like: Annotated[str | None, typer.Option(metavar="M", help="Copy a bundled mod, such as settlers.")] = None,
) -> None:
    """Write a working mod to start from."""
    from game.cli.scaffolding import new_mod

    new_mod(folder, system, source, like)


@cli.command("new-game")
def new_game(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder. Its name is the command.")],
    engine: Annotated[
        str | None,
        typer.Option(metavar="FROM", help="Hexfarer's folder, wheel or git+ URL. Left out: as it was installed."),
    ] = None,
) -> None:
    """Write a small game of your own, which can be installed and played."""
    from game.cli.scaffolding import new_game

    new_game(folder, engine)


@cli.command()
def simulate(
    games: Annotated[int, typer.Option(metavar="N", help="How many to play.")] = 20,
    seed: Annotated[
        str, typer.Option(metavar="FIRST", help="The first game's seed. The others count on from it.")
    ] = "1",
    bot: Annotated[str | None, typer.Option(metavar="B", help="Left out: the first. A wrong name lists them.")] = None,
    mode: Mode = None,
    difficulty: Annotated[str | None, typer.Option(metavar="D", help="easy, normal or hard.")] = None,
    party: Annotated[str, typer.Option(metavar="A,B,C", help="The heroes' classes.")] = "",
    mods: Mods = None,
    record: Annotated[Path | None, typer.Option(metavar="DIR", help="Write each game's save there.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, max=256, help="Processes. Left out: one for each core.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as one JSON object.")] = False,
) -> None:
    """Have a bot play whole games, and report how they went."""
    from game.cli.simulate_command import SimulationOptions, simulate

    classes = tuple(filter(None, map(str.strip, party.split(","))))
    series = SimulationOptions(bot, difficulty, classes, tuple(mods or ()), record, mode, current_spec())
    simulate(series, games, seed, jobs, as_json)


@cli.command()
def replay(save: Annotated[Path, typer.Argument(metavar="SAVE")], mods: Mods = None) -> None:
    """Run a save's commands again, and compare the result with the save. Name any mod that has code."""
    from game.cli.replay_command import replay_command

    replay_command(save, mods or [])


@cli.command()
def reference(
    mods: Mods = None,
    as_json: Annotated[bool, typer.Option("--json-schema", help="For editors, in place of Markdown.")] = False,
) -> None:
    """Print every key that a rules file may have."""
    from game.mods.loading import load_mods
    from game.mods.reference import json_schema, markdown

    schema = load_mods(mods or []).app.schema
    say(json.dumps(json_schema(schema), indent=2) if as_json else markdown(schema, load_mods().rules.document))


def run(spec: GameSpec) -> None:
    """A game's whole command line: its window, and the commands that every game has."""
    tune_garbage_collector()
    set_current_spec(spec)
    group: Any = typer.main.get_command(cli)
    group.help = f"{spec.tagline} With no command, opens the window of {spec.name}.".strip()
    if spec != HEXFARER:
        del group.commands["new-game"]
    for option in group.commands["simulate"].params:
        # They set up an optional plugin's game.
        option.hidden = option.name in ("difficulty", "party") and not spec.builds_on
    try:
        group(prog_name=spec.command)
    except UserError as error:
        warn(str(error))
        sys.exit(1)


_NEW_OBJECTS_BETWEEN_SEARCHES = 10_000


@cache
def tune_garbage_collector() -> None:
    """For a program's start. Its modules are most of what a search would walk, and they never become garbage."""
    gc.freeze()
    gc.set_threshold(_NEW_OBJECTS_BETWEEN_SEARCHES)


def main() -> None:
    run(HEXFARER)
