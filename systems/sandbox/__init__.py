"""The map editor (the mode "sandbox"), and the world view, which shows the generated world to a modder."""
