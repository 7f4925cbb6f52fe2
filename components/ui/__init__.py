"""The data of the user interface: input, key bindings, the camera, shapes, widgets, menus and settings."""
