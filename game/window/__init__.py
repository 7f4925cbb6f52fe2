"""The program in the window. Only window.py needs a display."""
