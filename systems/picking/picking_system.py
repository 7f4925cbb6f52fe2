"""Finds the tile under the pointer, and turns the player's clicks and keys into commands."""

import esper

from components import Camera, Command, Controls, Ending, Hover, Hovered, Open
from components.ui.bindings import Bindings
from components.ui.menu import END_PAGE
from components.ui.view_state import Intent, Pointer
from systems import App, has_resource, is_known, resource, send, tile_at
from systems.picking.targets import nearest_target, update_hover


class PickingSystem(esper.Processor):
    """Reads the Pointer, the Camera and Controls. Writes Hover, the tag Hovered, and commands."""

    def process(self, dt: float) -> None:
        hover = resource(Hover)
        update_hover(hover, resource(Pointer), resource(Camera))
        tile = tile_at(hover.pos) if hover.pos and is_known(hover.pos) else None
        # Any change drops esper's cached queries, so the tag moves only when it must.
        for entity, _ in esper.get_component(Hovered):
            if entity != tile:
                esper.remove_component(entity, Hovered)
        if tile and not esper.has_component(tile, Hovered):
            esper.add_component(tile, Hovered())
        for intent in list(resource(Controls).intents):
            send_command_for(intent)


def send_command_for(intent: Intent) -> None:
    """An intent is a button's command, or the name of a key binding such as the one for "Click"."""
    binding = resource(Bindings).by_name.get(intent.action) if isinstance(intent.action, str) else None
    if isinstance(intent.action, Command):
        _carry_out(intent.action)
    elif binding and binding.command:
        _carry_out(binding.command)
    elif binding and intent.point:
        # This is a click on the map. Its point is rounded to a hex, and the binding makes a command of that.
        target = nearest_target(binding, intent.point)
        if target:
            _carry_out(target.command_for(target.place))


def _carry_out(actions: object) -> None:
    """Sends the commands among these actions. The others, such as opening a page, are left for the view's systems."""
    for action in actions if type(actions) is tuple else (actions,):
        binding = resource(Bindings).by_name.get(action) if isinstance(action, str) else None
        if binding and binding.command:
            _carry_out(binding.command)
        elif isinstance(action, Command) and has_resource(Ending):
            resource(Controls).ask(Open(END_PAGE))
        elif isinstance(action, Command):
            send(action)
        elif action is not None:
            resource(Controls).ask(action)


def build(app: App) -> None:
    app.add_resource(Hover())
    app.add_system(PickingSystem(), "picking")
