"""World generation, which chooses the terrain of new tiles and adds rivers, sites and roads.

A tile either grows on a spawn point (a bare hex beside existing tiles), or is taken from an endless world that is
generated block by block. Both ways choose terrain by the same rule, in growth.py.
"""
