"""Input, the camera, widgets and looks, as plain data."""
