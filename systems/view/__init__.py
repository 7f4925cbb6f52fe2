"""The parts of the view that input, picking, the renderer and plugins' panels share. None of them needs a display."""
