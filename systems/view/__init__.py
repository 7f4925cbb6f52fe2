"""Presentation code that input, picking, the renderer and plugins' panels share. None of it needs a display."""
