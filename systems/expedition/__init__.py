"""The expedition: light the beacons before the Blight takes them.

Each file here holds one system, and plugin.py lists them in running order.
"""
