import os
import sys
from contextlib import ExitStack, closing
from textwrap import dedent
from types import SimpleNamespace

import esper
import pytest
from hypothesis import settings

from game.cli import main
from game.spec import HEXFARER, set_current_spec
from tests.support.screen import Screen
from tests.support.shared_worlds import share_worlds

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
# Many tests start the real command, which would else compile itself and its libraries each time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# The game skips the check for an error after each OpenGL call. The tests make it.
os.environ["PYGLET_DEBUG_GL"] = "1"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps every test away from the real settings, saves and mods."""
    monkeypatch.setenv("HEXFARER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def no_leftover_worlds():
    yield
    set_current_spec(HEXFARER)
    esper.switch_world("default")
    for world in set(esper.list_worlds()) - {"default"}:
        esper.delete_world(world)


@pytest.fixture(autouse=True)
def shared_worlds(request, monkeypatch):
    """Shares generated land between the quick tests. The slow tests and the tests of generation grow their own."""
    if not request.node.get_closest_marker("slow") and request.path.parent.name != "generation":
        share_worlds(monkeypatch)


@pytest.fixture
def mod(tmp_path):
    """Writes a file into the test's folder, and returns its path."""

    def write(text, name="mod.toml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return path

    return write


@pytest.fixture
def hexfarer(monkeypatch, capsys, tmp_path):
    """Runs the command line in this process, from the test's folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["hexfarer", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return SimpleNamespace(code=ending.value.code, **capsys.readouterr()._asdict())

    return run


@pytest.fixture
def screens():
    """Makes virtual screens, and closes them after the test."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(closing(Screen(**options)))


@pytest.fixture
def window(request, shared_window):
    """A window in this process. OpenGL checks all drawing, but fills in pixels only for a test marked `pixels`."""
    from pyglet import gl

    if not request.node.get_closest_marker("pixels"):
        gl.glEnable(gl.GL_RASTERIZER_DISCARD)
    yield shared_window
    gl.glDisable(gl.GL_RASTERIZER_DISCARD)
    shared_window.ctx.gc()


@pytest.fixture(scope="session")
def shared_window():
    with closing(Screen(size=(2600, 1500))) as screen, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", screen.display)
        import arcade

        opened = arcade.Window(2560, 1440, antialiasing=False)
        patch.undo()
        yield opened
        opened.close()
