"""The system that finds the tile under the pointer, and turns the player's clicks and keys into commands."""

import esper

from components import Camera, Command, Controls, Ending, Hover, Hovered, Open
from components.ui.input import Bindings
from components.ui.view_state import Intent, Pointer
from components.ui.widgets import END_PAGE
from systems import App, has_resource, resource, send, tile_at
from systems.picking.targets import nearest_target, update_hover


class PickingSystem(esper.Processor):
    """Finds what is under the pointer, and sends the commands that the player's clicks and keys stand for.

    It reads the Pointer, the Camera and Controls, and writes Hover and the tag Hovered.
    """

    def process(self, dt: float) -> None:
        hover = resource(Hover)
        update_hover(hover, resource(Pointer), resource(Camera))
        tile = tile_at(hover.tile) if hover.tile else None
        # The tag Hovered is moved only when another tile is hovered, because any change to an entity makes esper
        # discard its cached queries.
        for entity, _ in esper.get_component(Hovered):
            if entity != tile:
                esper.remove_component(entity, Hovered)
        if tile and not esper.has_component(tile, Hovered):
            esper.add_component(tile, Hovered())
        for intent in list(resource(Controls).intents):
            send_command_for(intent)


def send_command_for(intent: Intent) -> None:
    """Sends the command, if any, that a click or a key press stands for.

    `intent.action` is either a button's command, or the name of a key binding.
    """
    binding = resource(Bindings).by_name.get(intent.action) if isinstance(intent.action, str) else None
    if isinstance(intent.action, Command):
        _dispatch(intent.action)
    elif binding and binding.command:
        _dispatch(binding.command)
    elif binding and intent.point:
        # The binding acts on a place on the map. Find the hex, edge or corner nearest to the pointer, and pass it to
        # the binding's function, which returns the command.
        target = nearest_target(binding, intent.point)
        if target:
            _dispatch(target.command_for(target.place))


def _dispatch(result: object) -> None:
    """Carries out the result of a button or a key binding, which is one action or a tuple of actions.

    Commands are sent. Other actions, such as opening a menu page, go into Controls for the interface's systems to read.
    """
    actions = result if type(result) is tuple else (result,)
    for action in actions:
        binding = resource(Bindings).by_name.get(action) if isinstance(action, str) else None
        if binding and binding.command:
            _dispatch(binding.command)
        elif isinstance(action, Command) and has_resource(Ending):
            # A finished game takes no more commands, so the menu page that shows its ending is opened again.
            resource(Controls).ask(Open(END_PAGE))
        elif isinstance(action, Command):
            send(action)
        elif action is not None:
            resource(Controls).ask(action)


def build(app: App) -> None:
    app.add_resource(Hover())
    app.add_system(PickingSystem(), "picking")
