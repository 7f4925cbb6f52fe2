"""The window shows flat or pointy hexes as a world's rules ask."""

from components import Layout, NewGame, Settings
from game.mods.loading import read_rules
from game.toml_files import load_settings
from game.window import host as host_module
from game.window.host import Host
from systems import resource
from tests.support.desk import UNDRAWN


def shown_by(host):
    for _ in range(3):
        host.frame(0.1)
    return resource(Layout).orientation


def test_it_follows_the_rules_without_storing_that_unless_the_command_line_says(mod, monkeypatch):
    monkeypatch.setattr(host_module, "WINDOW_PLUGINS", UNDRAWN)
    flat = str(mod('world.orientation = "flat"'))
    overridden = Host(Settings(), [flat])
    following = Host(Settings(), [flat])
    overridden.follows_world_orientation = False
    for host, expected in ((overridden, "pointy"), (following, "flat")):
        host.begin(NewGame("sandbox", "3"))
        assert shown_by(host) == expected
    assert load_settings().orientation == "pointy"
    mod("world.size = [9, 9]")
    following.game.switch_rules(read_rules(following.game.loaded_mods.mod_setup))
    assert shown_by(following) == "pointy"
    overridden.close()
    following.close()
