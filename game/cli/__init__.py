"""The command line of Hexfarer, and of every game that is built on the engine.

Each command imports its implementation lazily, so that --help is quick and needs no OpenGL. Even `UserError` is
imported lazily, because importing `components` imports numpy. The docstring of each command is its help text.
"""

import gc
import json
import sys
from contextlib import suppress
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from game.cli.crashes import has_console, prepare_output, report_crash, report_user_error
from game.spec import (
    EDITOR_MODE,
    HEXFARER,
    GameSpec,
    current_spec,
    installed_version,
    parse_typed_seed,
    set_current_spec,
)
from game.terminal import IS_PACKAGED, own_command, say

_ALLOCATIONS_BETWEEN_COLLECTIONS = 10_000
# The option of glibc's `mallopt` that limits the number of heaps.
_M_ARENA_MAX = -8

cli = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def main() -> None:
    """Runs the `hexfarer` command."""
    run(HEXFARER)


def run(spec: GameSpec) -> None:
    """Runs a game's whole command line on `sys.argv`, and then exits the program.

    With no command, the game's window opens. Every game also gets the commands `map`, `check`, `simulate`, `replay`,
    `new-mod`, `reference` and `package`. Hexfarer itself is `run(HEXFARER)`.

    Call it from the function that your `pyproject.toml` names under `[project.scripts]`:

        def main() -> None:
            run(SPEC)
    """
    set_current_spec(spec)
    prepare_output()
    group: Any = typer.main.get_command(cli)
    group.help = f"{spec.tagline} With no command, opens the window of {spec.name}.".strip()
    # A packaged game holds neither the engine's project nor PyInstaller.
    if spec != HEXFARER or IS_PACKAGED:
        del group.commands["new-game"]
    if IS_PACKAGED:
        del group.commands["package"]
    for option in (*group.params, *group.commands["simulate"].params):
        # These options belong to the optional plugin with Hexfarer's own game, so other games hide them.
        option.hidden = option.name in ("difficulty", "party", "level") and not spec.builds_on
    try:
        # On Windows, typer would otherwise expand "*" and "~" in every argument, even in a world seed.
        group(prog_name=own_command(), windows_expand_args=False)
    except Exception as error:
        from components.errors import UserError

        if isinstance(error, UserError):
            report_user_error(str(error))
        elif has_console():
            raise
        else:
            report_crash(error)
        sys.exit(1)


@cache
def tune_memory() -> None:
    """Makes garbage collections rare and short, and has all threads allocate from one heap."""
    import ctypes

    # Most objects belong to imported modules and never become garbage, so the collector can skip them.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    # glibc would give each thread a heap of its own, which keeps memory that the thread has freed. Other C libraries
    # may have no `mallopt`.
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


class OrientationChoice(StrEnum):
    """The values of --orientation."""

    flat = "flat"
    pointy = "pointy"


class PickerChoice(StrEnum):
    """The values of --picker."""

    rounding = "rounding"
    table = "table"


SeedOption = Annotated[
    str | None,
    Option(metavar="S", parser=parse_typed_seed, help="The world's seed: any integer or text. Default: random."),
]
ModsOption = Annotated[
    list[str] | None,
    Option(
        "--mod",
        metavar="M",
        help="Load a mod: a folder, a .zip, a .toml file or a bundled mod's name. Can be repeated; later mods win.",
    ),
]
_MODE_HELP = "The mode to play. Default: the first mode of the last mod with modes, or of the game."
ModeOption = Annotated[str | None, Option(metavar="ID", help=_MODE_HELP)]
MapOption = Annotated[
    Path | None, Option("--map", metavar="FILE", help="Use a drawn map: a Tiled hex map or a CSV file.")
]
OrientationOption = Annotated[
    OrientationChoice | None, Option(help="Draw hexes with a flat or a pointy top. Overrides the saved setting.")
]


@cli.callback(invoke_without_command=True)
def play(
    context: typer.Context,
    seed: SeedOption = None,
    mods: ModsOption = None,
    mode: Annotated[
        str | None,
        Option(metavar="ID", help=f"{_MODE_HELP} `world` shows the world, and regrows it as you edit a mod."),
    ] = None,
    level: Annotated[
        int | None, Option(metavar="N", help="Start on this level of the ladder, even if you have not opened it yet.")
    ] = None,
    sandbox: Annotated[bool, Option("--sandbox", help="Open the editor, to grow or draw a world by hand.")] = False,
    save: Annotated[Path | None, Option("--load", metavar="SAVE", help="Continue a saved game.")] = None,
    map_file: MapOption = None,
    orientation: OrientationOption = None,
    picker: Annotated[
        PickerChoice | None, Option(help="The method that finds the hex under the mouse. Overrides the saved setting.")
    ] = None,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
    verbose: Annotated[bool, Option("--verbose", help="Print each command as the game carries it out.")] = False,
) -> None:
    # typer calls this function before every subcommand. With no subcommand, this function opens the game's window.
    from components.errors import UserError

    tune_memory()
    spec = current_spec()
    if context.invoked_subcommand:
        if level is not None or any(context.params.values()):
            raise UserError(f"Put the options after the command: {own_command()} {context.invoked_subcommand} --help")
        return
    if version:
        say(f"{spec.name} {installed_version()}")
        return
    if sandbox and mode:
        raise UserError("The sandbox is a mode of its own, so --sandbox takes no --mode.")

    from game.window.host import play_in_window

    choices = {"orientation": orientation, "picker": picker}
    setting_overrides = {key: choice.value for key, choice in choices.items() if choice}
    chosen_mode = EDITOR_MODE if sandbox else mode
    play_in_window(seed, mods or [], chosen_mode, save, map_file, level, setting_overrides, verbose)


@cli.command("map")
def draw_map(
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", help="The file to write: .png, .csv, .tmx or .tmj.")
    ],
    seed: SeedOption = None,
    radius: Annotated[
        int | None,
        Option(metavar="R", help="Include every hex within R of the centre. Default: 40, or all of a finite world."),
    ] = None,
    center: Annotated[
        str | None, Option(metavar="Q,R", help="The hex at the map's centre, in axial coordinates. Default: 0,0.")
    ] = None,
    mods: ModsOption = None,
    map_file: MapOption = None,
    orientation: OrientationOption = None,
    turns: Annotated[int, Option(metavar="N", help="Run the [change] rules for N turns before writing the map.")] = 0,
    art: Annotated[bool, Option("--art", help="Write a .png poster in the game's own art. Needs OpenGL.")] = False,
    hex_size: Annotated[
        int | None,
        Option(metavar="PX", help="With --art: the width of a hex, from 4 to 1,000 pixels. Default: chosen to fit."),
    ] = None,
) -> None:
    """Export a region of the world as a picture, a CSV table or a Tiled map."""
    from game.cli.map_command import draw_map

    chosen_orientation: Any = orientation.value if orientation else None
    draw_map(output, seed, radius, center, mods or [], map_file, chosen_orientation, turns, art, hex_size)


@cli.command()
def check(
    mods: Annotated[list[str] | None, Argument(metavar="M", help="The mods to check, in loading order.")] = None,
    mod_options: Annotated[list[str] | None, Option("--mod", hidden=True)] = None,
    run_code: Annotated[
        bool, Option("--run-code", help="Run the mods' Python, so that the keys it declares are checked too.")
    ] = False,
    list_all: Annotated[
        bool, Option("--all", help="Also name each of the base game's terrains, sites and so on that cannot appear.")
    ] = False,
) -> None:
    """Check mods for errors, and report on the world that they generate."""
    from game.cli.check_command import check

    check([*(mod_options or []), *(mods or [])], run_code, list_all)


@cli.command("new-mod")
def new_mod(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A new or empty folder for the mod.")],
    system: Annotated[bool, Option("--system", help="Write a mod with a system in Python, and a test for it.")] = False,
    map_file: Annotated[
        Path | None, Option("--from", metavar="MAP", help="Write a mod whose terrains are the tiles of a Tiled map.")
    ] = None,
    like: Annotated[str | None, Option(metavar="M", help="Copy a bundled mod, such as settlers.")] = None,
) -> None:
    """Create a small working mod, as a starting point for your own."""
    from game.cli.scaffolding import new_mod

    new_mod(folder, system, map_file, like)


@cli.command("new-game")
def new_game(
    folder: Annotated[
        Path, Argument(metavar="FOLDER", help="A new or empty folder. Its name becomes the game's command.")
    ],
    engine: Annotated[
        str | None,
        Option(
            metavar="FROM",
            help="Where the game gets Hexfarer: a folder, a wheel or a git+ URL. Default: where this copy came from.",
        ),
    ] = None,
) -> None:
    """Create a small playable game project, as a starting point for your own."""
    from game.cli.scaffolding import new_game

    new_game(folder, engine)


@cli.command()
def package(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="The folder in which the folder and the zip are made.")
    ] = Path("dist"),
) -> None:
    """Build a folder and a zip that run on this kind of system without Python."""
    from game.cli.package_command import package

    package(output)


@cli.command()
def simulate(
    games: Annotated[int, Option(metavar="N", help="The number of games to play.")] = 20,
    seed: Annotated[str, Option(metavar="FIRST", help="The first game's seed. Later seeds count up from it.")] = "1",
    bot: Annotated[
        str | None, Option(metavar="B", help="The bot that plays. Default: the first. An unknown name lists the bots.")
    ] = None,
    mode: ModeOption = None,
    difficulty: Annotated[str | None, Option(metavar="D", help="The difficulty: easy, normal or hard.")] = None,
    party: Annotated[str, Option(metavar="A,B,C", help="The heroes' classes.")] = "",
    level: Annotated[int, Option(metavar="N", help="The level of the ladder.")] = 0,
    mods: ModsOption = None,
    record: Annotated[Path | None, Option(metavar="DIR", help="Write a save of each game into this folder.")] = None,
    jobs: Annotated[
        int | None, Option(min=1, max=256, help="The number of processes that play. Default: one for each core.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the report as one JSON object.")] = False,
) -> None:
    """Have a bot play whole games, and report how they went."""
    from game.cli.simulate_command import SimulationOptions, simulate

    classes = tuple(name.strip() for name in party.split(",") if name.strip())
    options = SimulationOptions(bot, difficulty, classes, tuple(mods or ()), record, mode, current_spec(), level)
    simulate(options, games, seed, jobs, as_json)


@cli.command()
def replay(save: Annotated[Path, Argument(metavar="SAVE")], mods: ModsOption = None) -> None:
    """Check that replaying a save's commands gives the saved state. Use --mod for each mod that has code."""
    from game.cli.replay_command import replay_command

    replay_command(save, mods or [])


@cli.command()
def reference(
    mods: ModsOption = None,
    as_json: Annotated[
        bool, Option("--json-schema", help="Print a JSON Schema for text editors, instead of Markdown.")
    ] = False,
    part: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help='Print only the keys that every game has ("world"), or those of a plugin that this game builds on.',
        ),
    ] = None,
) -> None:
    """Print every key that a rules file may have."""
    from components.errors import UserError
    from game.mods.loading import load_mods
    from game.mods.reference import full_reference, json_schema, partial_reference

    if part is not None:
        if mods or as_json:
            raise UserError("--part prints the engine's own keys as Markdown, so it takes no --mod or --json-schema.")
        say(partial_reference(part))
    elif as_json:
        say(json.dumps(json_schema(load_mods(mods or []).app.schema), indent=2))
    else:
        say(full_reference(mods or []))
