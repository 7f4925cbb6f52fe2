"""Imports a mod's Python, and traces exceptions back to the mod that raised them.

Only `build_mod` runs a mod's code. It is called only for the game's own package and for mods that the user asked for.
"""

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
from game.mods.mod import Mod, restore_zip_paths, unzip_to_temp_folder
from game.spec import current_spec
from game.storage import FileError
from systems import App, try_resource
from systems.core.esper_internals import raw_switch_world
from systems.core.hooks import BUILD_WORLD

_MAX_CODE_BYTES = 1_000_000


class ModError(UserError):
    """An exception that is blamed on a mod's code.

    `file` and `line` are the place in the mod. They are None if the traceback passes through no mod, and `mods` then
    lists every mod whose code could have corrupted the game's state earlier.
    """

    def __init__(self, mods: Sequence[str], file: str | None, line: int | None, cause: BaseException) -> None:
        if isinstance(cause, UserError):
            reason = str(cause)
        else:
            reason = f"{type(cause).__name__}: {getattr(cause, 'msg', cause)}"
        rules = try_resource(Rules)
        advice = rules.schema.upgrade_advice(reason) if rules else None
        if advice:
            reason = f"{reason}. {advice}"
        spec = current_spec()
        quoted_mods = " or ".join(f'"{mod}"' for mod in mods)
        culprit = spec.name if list(mods) == [spec.package] else f"The mod {quoted_mods}"
        if file:
            failure = f"failed in {file}, line {line}"
        else:
            failure = "may have left the world in a state that the game cannot use"
        super().__init__(restore_zip_paths(f"{culprit} {failure}: {reason}"))
        self.mods = mods


@contextmanager
def blame_mods(mods: Sequence[Mod]) -> Iterator[None]:
    """Turns an exception in the `with` block into a ModError, if it passed through the code of one of these mods."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise_if_from_mod(error, mods)
        raise


def raise_if_from_mod(error: BaseException, mods: Sequence[Mod]) -> None:
    mod_error = as_mod_error(error, mods)
    if mod_error:
        raise mod_error from error


def as_mod_error(error: BaseException, mods: Sequence[Mod]) -> ModError | None:
    """Returns a ModError for the innermost line of a mod in the error's traceback.

    Returns None if the traceback has no line of a mod, or if the error is a ModError already.
    """
    if isinstance(error, ModError):
        return None
    locations: list[tuple[str, int | None]] = [
        (frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename:
        locations.append((error.filename, error.lineno))
    mod_by_file = {os.path.realpath(path): mod for mod in mods if mod.path.is_dir() for path in mod.code()}
    for file, line in reversed(locations):
        # Zips are matched by path and are not opened, because a zip may have been replaced while its code ran.
        zipped_owners = (mod for mod in mods if mod.is_zip and mod.contains(Path(restore_zip_paths(file))))
        owner = mod_by_file.get(os.path.realpath(file)) or next(zipped_owners, None)
        if owner:
            return ModError([owner.id], file, line, error)
    return None


def source_location(function: object) -> str:
    """Returns the file and line of a function, for an error about its return value, which has no useful traceback."""
    code = getattr(function, "__code__", None)
    return restore_zip_paths(f"{code.co_filename}, line {code.co_firstlineno}") if code else repr(function)


def code_fingerprint(mod: Mod) -> str | None:
    """Returns a short hash of a mod's Python files, or None if the mod has none."""
    sources = [mod.read(path, _MAX_CODE_BYTES).replace(b"\r\n", b"\n") for path in mod.code()]
    return sha256(b"\0".join(sources)).hexdigest()[:16] if sources else None


def find_entry_file(mod: Mod) -> Path:
    """Returns the mod's Python file that defines `build`, and checks the syntax of all its files. No code is run."""
    top_folder = mod.root_folders()[-1]
    entry_files = []
    for path in mod.code():
        if not mod.contains(path):
            raise FileError(path, "is a link that leads out of the mod's folder")
        try:
            tree = ast.parse(mod.read(path, _MAX_CODE_BYTES), str(path))
        except (SyntaxError, ValueError) as error:
            raise ModError([mod.id], str(path), getattr(error, "lineno", 1), error) from None
        if path.parent == top_folder and any(getattr(node, "name", None) == "build" for node in tree.body):
            entry_files.append(path)
    if len(entry_files) != 1:
        names = " and ".join(path.name for path in entry_files) or "none"
        raise FileError(mod.path, f"one Python file at the top of a mod must define build(app). Found: {names}.")
    return entry_files[0]


def guess_declared_names(mod: Mod, with_keys: bool = True) -> set[str]:
    """Returns the names of the tables and keys that a mod's code appears to declare. No code is run."""
    names = set()
    for path in mod.code():
        for node in ast.walk(ast.parse(mod.read(path, _MAX_CODE_BYTES))):
            match node:
                case ast.AnnAssign(ast.Name(key)) if with_keys:
                    names.add(key)
                case ast.Call(ast.Attribute(attr="add_table" | "add_entries"), [ast.Constant(str(table)), *_]):
                    names.add(table)
    return names


def build_mod(app: App, mod: Mod) -> ModuleType:
    """Imports a mod, runs its `build`, and lets saves hold its classes. Returns the module that defines `build`."""
    entry_file = find_entry_file(mod)
    # A game's package keeps its real name, so that its tests and its mods import the same classes that the game runs.
    package = mod.id if mod.is_game else _create_package(mod, entry_file)
    is_package_itself = mod.is_game and entry_file.stem == "__init__"
    # Cached bytecode would litter the mod's folder, and Python's cache can miss an edit made within one second.
    previous_setting = sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        with blame_mods([mod]):
            entry_module = import_module(package if is_package_itself else f"{package}.{entry_file.stem}")
            app.add_plugin(mod.id, lambda app: _call_build(entry_module, app, entry_file))
    finally:
        sys.dont_write_bytecode = previous_setting
    modules = [module for name, module in sys.modules.items() if f"{name}.".startswith(f"{package}.")]
    app.declare(*modules, prefix=f"{mod.id}.")
    return entry_module


def _create_package(mod: Mod, entry_file: Path) -> str:
    """Registers the mod's folder as a Python package, and returns a name that is unique to this folder and code."""
    folder = unzip_to_temp_folder(mod.path) if mod.is_zip else mod.path
    code_folder = os.path.realpath(folder / entry_file.parent.relative_to(mod.path))
    folder_hash = sha256(os.fsencode(code_folder)).hexdigest()[:8]
    name = f"hexfarer_mod_{folder_hash}_{code_fingerprint(mod)}"
    if name not in sys.modules:
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [code_folder]
        invalidate_caches()
    return name


def _call_build(module: ModuleType, app: App, file: Path) -> None:
    try:
        signature(module.build).bind(app)
    except TypeError:
        raise FileError(file, "build must take one argument: def build(app)") from None
    # No game exists yet, so an entity that `build` creates would be lost. A scratch world detects that mistake.
    previous_world = esper.current_world
    raw_switch_world(BUILD_WORLD)
    try:
        module.build(app)
        if any(esper.get_entities()):
            raise FileError(file, "build runs before the game exists. Make entities in a system, on Start.")
    finally:
        raw_switch_world(previous_world)
        esper.delete_world(BUILD_WORLD)
