"""Part of the kernel: what input, picking, render and the plugins' panels share. It needs no display."""
