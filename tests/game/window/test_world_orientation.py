"""The window shows flat or pointy hexes as a world's rules ask."""

from components import Layout
from systems import resource
from tests.support.application import SANDBOX, Application, stored_settings


def test_it_follows_the_rules_without_storing_that_unless_the_command_line_says(mod):
    flat_world = mod('world.orientation = "flat"')
    Application([flat_world], SANDBOX, keeps_orientation=True)
    assert resource(Layout).orientation == "pointy"

    application = Application([flat_world], SANDBOX)
    assert resource(Layout).orientation == "flat"
    assert stored_settings().orientation == "pointy"

    # A world of columns and rows is pointy, unless it says otherwise.
    mod("world.size = [9, 9]")
    application.reload_mods()
    assert resource(Layout).orientation == "pointy"
