"""Reads and writes map files: CSV, Tiled, a plain PNG and a poster.

A drawn map is one value, the command `LayTiles`. A `MapReader` builds that command from a file. To write a file, the
command or a part of the generated world is put into a `MapArray`, which holds millions of hexes compactly.
"""
