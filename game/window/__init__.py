"""The program in the window. Only window.py and keymap.py need a display."""
