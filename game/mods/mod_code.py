"""A mod's Python. Only `build_mod` runs it, and only for a game itself and the mods that the user named."""

import ast
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from importlib import import_module, invalidate_caches
from inspect import signature
from pathlib import Path
from traceback import walk_tb
from types import ModuleType

import esper

from components.errors import UserError
from components.rules import Rules
from game.mods.mod import Mod, unpacked_copy, without_copies
from game.spec import current_spec
from game.storage.files import FileError
from systems import App, try_resource
from systems.core.esper_internals import raw_switch_world
from systems.core.hooks import BUILD_WORLD

MOST_CODE_BYTES = 1_000_000


class ModError(UserError):
    """An exception that came through a mod's code, at `file` and `line`, or else from what some mods left behind."""

    def __init__(self, mods: Sequence[str], file: str | None, line: int | None, cause: BaseException) -> None:
        what = str(cause) if isinstance(cause, UserError) else f"{type(cause).__name__}: {getattr(cause, 'msg', cause)}"
        rules = try_resource(Rules)
        advice = rules and rules.schema.upgrade_advice(what)
        if advice:
            what = f"{what}. {advice}"
        spec = current_spec()
        names = spec.name if list(mods) == [spec.package] else "The mod " + " or ".join(f'"{mod}"' for mod in mods)
        vaguely = "may have left the world in a state that the game cannot use"
        where = f"failed in {file}, line {line}" if file else vaguely
        super().__init__(without_copies(f"{names} {where}: {what}"))
        self.mods = mods


@contextmanager
def blame_mods(mods: Sequence[Mod]) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise_if_from_mod(error, mods)
        raise


def raise_if_from_mod(error: BaseException, mods: Sequence[Mod]) -> None:
    if blamed := as_mod_error(error, mods):
        raise blamed from error


def as_mod_error(error: BaseException, mods: Sequence[Mod]) -> ModError | None:
    """Blames the innermost line of a mod that the error came through, unless a mod is blamed already."""
    places: list[tuple[str, int | None]] = [(at.f_code.co_filename, line) for at, line in walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    owners = {os.path.realpath(path): mod for mod in mods if mod.path.is_dir() for path in mod.code()}
    for file, line in reversed(places):
        # A zip is not opened for this, since it may have been replaced while its code ran.
        zipped = (mod for mod in mods if mod.is_zip and mod.holds(Path(without_copies(file))))
        if (mod := owners.get(os.path.realpath(file)) or next(zipped, None)) and not isinstance(error, ModError):
            return ModError([mod.id], file, line, error)
    return None


def source_location(function: object) -> str:
    """For a fault in what a mod's function returned, which no traceback leads to."""
    code = getattr(function, "__code__", None)
    return without_copies(f"{code.co_filename}, line {code.co_firstlineno}") if code else repr(function)


def code_fingerprint(mod: Mod) -> str | None:
    """It changes when the code does. None for a mod without any."""
    sources = [mod.read(path, MOST_CODE_BYTES).replace(b"\r\n", b"\n") for path in mod.code()]
    return sha256(b"\0".join(sources)).hexdigest()[:16] if sources else None


def entry_file(mod: Mod) -> Path:
    """The one file that defines `build`, found without running any."""
    entries, top = [], mod.tops()[-1]
    for path in mod.code():
        if not mod.holds(path):
            raise FileError(path, "is a link that leads out of the mod's folder")
        try:
            tree = ast.parse(mod.read(path, MOST_CODE_BYTES), str(path))
        except (SyntaxError, ValueError) as error:
            raise ModError([mod.id], str(path), getattr(error, "lineno", 1), error) from None
        if path.parent == top and any(getattr(node, "name", None) == "build" for node in tree.body):
            entries.append(path)
    if len(entries) != 1:
        found = " and ".join(path.name for path in entries) or "none"
        raise FileError(mod.path, f"one Python file at the top of a mod must define build(app). Found: {found}.")
    return entries[0]


def declared_names(mod: Mod, with_keys: bool = True) -> set[str]:
    """The tables and keys that its code seems to declare, found without running any."""
    names = set()
    for node in (node for path in mod.code() for node in ast.walk(ast.parse(mod.read(path, MOST_CODE_BYTES)))):
        match node:
            case ast.AnnAssign(ast.Name(name)) if with_keys:
                names.add(name)
            case ast.Call(ast.Attribute(attr="add_table" | "add_entries"), [ast.Constant(str(name)), *_]):
                names.add(name)
    return names


def build_mod(app: App, mod: Mod) -> ModuleType:
    """Import the mod as a package of its own, declare its classes, and run its `build`."""
    entry = entry_file(mod)
    # A game keeps its own name, so that its tests and its mods import the very classes that run.
    name = mod.id if mod.is_game else _package_for(mod, entry)
    # Cached bytecode would litter the mod, and can miss an edit made within the second.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with blame_mods([mod]):
            module = import_module(name if mod.is_game and entry.stem == "__init__" else f"{name}.{entry.stem}")
            app.add_plugin(mod.id, lambda app: _call_build(module, app, entry))
    finally:
        sys.dont_write_bytecode = before
    modules = [each for key, each in sys.modules.items() if f"{key}.".startswith(f"{name}.")]
    app.declare(*modules, prefix=f"{mod.id}.")
    return module


def _package_for(mod: Mod, entry: Path) -> str:
    folder = unpacked_copy(mod.path) if mod.is_zip else mod.path
    place = os.path.realpath(folder / entry.parent.relative_to(mod.path))
    name = f"hexfarer_mod_{sha256(os.fsencode(place)).hexdigest()[:8]}_{code_fingerprint(mod)}"
    if name not in sys.modules:
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [place]
        invalidate_caches()
    return name


def _call_build(module: ModuleType, app: App, file: Path) -> None:
    try:
        signature(module.build).bind(app)
    except TypeError:
        raise FileError(file, "build must take one argument: def build(app)") from None
    # There is no game yet, so whatever goes straight into esper would be lost.
    before = esper.current_world
    raw_switch_world(BUILD_WORLD)
    try:
        module.build(app)
        if any(esper.get_entities()):
            raise FileError(file, "build runs before the game exists. Make entities in a system, on Start.")
    finally:
        raw_switch_world(before)
        esper.delete_world(BUILD_WORLD)
