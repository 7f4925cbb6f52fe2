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
from game.mods.mod import Mod
from game.mods.zips import restore_zip_paths, unzip_to_temp_folder
from game.spec import current_spec
from game.storage import FileError
from systems import App, try_resource
from systems.core.esper_internals import raw_switch_world
from systems.core.hooks import BUILD_WORLD

_MAX_CODE_BYTES = 1_000_000


class ModError(UserError):
    """An exception that is blamed on a mod's code.

    `file` and `line` say where in the mod's code the exception occurred. They are None if the traceback passes through
    no mod. `mods` then lists every mod whose code could have corrupted the game's state earlier.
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
    """Raises a ModError if the error's traceback passes through the code of one of these mods."""
    mod_error = as_mod_error(error, mods)
    if mod_error:
        raise mod_error from error


def as_mod_error(error: BaseException, mods: Sequence[Mod]) -> ModError | None:
    """Returns a ModError that blames the innermost line of mod code in the error's traceback.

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
        # A zipped mod is recognized by its path alone. The zip is not opened, since it may have changed on the disk.
        zipped_owners = (mod for mod in mods if mod.is_zip and mod.contains(Path(restore_zip_paths(file))))
        owner = mod_by_file.get(os.path.realpath(file)) or next(zipped_owners, None)
        if owner:
            return ModError([owner.id], file, line, error)
    return None


def source_location(function: object) -> str:
    """Returns where a function is defined, as "file, line N".

    An error about a function's return value uses this text, because the function is no longer in the traceback.
    """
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
    """Imports a mod, runs its `build`, and registers its classes for saving.

    Returns the module that defines `build`.
    """
    entry_file = find_entry_file(mod)
    # A mod is imported under a generated name. A game's own package keeps its real name, so that the game's tests and
    # mods import the same classes that the running game uses.
    package = mod.id if mod.is_game else _create_package(mod, entry_file)
    is_package_itself = mod.is_game and entry_file.stem == "__init__"
    # No .pyc files are written. They would litter the mod's folder, and can hide an edit made within the same second.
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
    """Registers the mod's folder as a Python package, and returns the package's name.

    The name includes hashes of the folder's path and of the code, so that two mods, or two versions of one, never
    clash.
    """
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
    """Calls a mod's `build(app)`. Raises FileError if `build` has the wrong signature or creates entities."""
    try:
        signature(module.build).bind(app)
    except TypeError:
        raise FileError(file, "build must take one argument: def build(app)") from None
    # No game exists yet, so an entity that `build` creates would be lost. `build` runs in an empty temporary esper
    # world, so that this mistake can be detected.
    previous_world = esper.current_world
    raw_switch_world(BUILD_WORLD)
    try:
        module.build(app)
        if any(esper.get_entities()):
            raise FileError(file, "build runs before the game exists. Make entities in a system, on Start.")
    finally:
        raw_switch_world(previous_world)
        esper.delete_world(BUILD_WORLD)
