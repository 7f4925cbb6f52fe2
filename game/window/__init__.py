"""The windowed program: the window, its menus, autosave and hot reload. Only window.py needs a display."""
