"""The expedition: light the beacons before the Blight takes them.

Files named for a mechanic hold its system. `company`, `ground`, `routes`, `checks`, `options`, `forecast` and
`planning` only answer questions, for the systems, the view and the bots alike.
"""
