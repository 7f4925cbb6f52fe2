"""Reads and writes map files: CSV, Tiled, a plain PNG and a poster.

A drawn map is a map that was made by hand or read from a file, as opposed to generated land. The game holds it as one
`LayTiles` command, which a `MapReader` builds from a file.

To write a file, a drawn map or a part of the generated world is first put into a `MapArray`, which holds millions of
hexes compactly.
"""
