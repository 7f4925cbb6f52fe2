"""The system that finds the tile under the pointer, and turns the player's clicks and keys into commands."""

import esper

from components import Camera, Command, Controls, Ending, Hover, Hovered, Open
from components.ui.input import Bindings
from components.ui.view_state import Intent, Pointer
from components.ui.widgets import END_PAGE
from systems import App, has_resource, is_known, resource, send, tile_at
from systems.picking.targets import nearest_target, update_hover


class PickingSystem(esper.Processor):
    """Reads the Pointer, the Camera and Controls. Writes Hover and the tag Hovered, and sends commands."""

    def process(self, dt: float) -> None:
        hover = resource(Hover)
        update_hover(hover, resource(Pointer), resource(Camera))
        tile = tile_at(hover.pos) if hover.pos and is_known(hover.pos) else None
        # Any change to an entity drops esper's cached queries, so the tag moves only when the tile has changed.
        for entity, _ in esper.get_component(Hovered):
            if entity != tile:
                esper.remove_component(entity, Hovered)
        if tile and not esper.has_component(tile, Hovered):
            esper.add_component(tile, Hovered())
        for intent in list(resource(Controls).intents):
            send_command_for(intent)


def send_command_for(intent: Intent) -> None:
    """Sends the command that an intent stands for. Its action is a button's command, or the name of a key binding."""
    binding = resource(Bindings).by_name.get(intent.action) if isinstance(intent.action, str) else None
    if isinstance(intent.action, Command):
        _dispatch(intent.action)
    elif binding and binding.command:
        _dispatch(binding.command)
    elif binding and intent.point:
        # This is a click on the map. Its point is rounded to a hex, and the binding makes a command from that hex.
        target = nearest_target(binding, intent.point)
        if target:
            _dispatch(target.command_for(target.place))


def _dispatch(result: object) -> None:
    """Sends the commands in one action or a tuple of actions. Other actions go into Controls, for view systems."""
    actions = result if type(result) is tuple else (result,)
    for action in actions:
        binding = resource(Bindings).by_name.get(action) if isinstance(action, str) else None
        if binding and binding.command:
            _dispatch(binding.command)
        elif isinstance(action, Command) and has_resource(Ending):
            # A finished game takes no more commands, so the player is shown its last page again.
            resource(Controls).ask(Open(END_PAGE))
        elif isinstance(action, Command):
            send(action)
        elif action is not None:
            resource(Controls).ask(action)


def build(app: App) -> None:
    app.add_resource(Hover())
    app.add_system(PickingSystem(), "picking")
