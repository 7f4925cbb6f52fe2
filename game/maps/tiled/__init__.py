"""Imports and exports hexagonal maps of the Tiled map editor, as XML (.tmx) or JSON (.tmj).

This package uses Tiled's own words. A "cell" is a column and a row of a layer. A "tile" is a picture in a tileset. A
"gid" is the number by which a cell names its tile: the tileset's `firstgid` plus the tile's index in that tileset.
"""
