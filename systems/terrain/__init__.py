"""Part of the kernel: reading and changing the land, one hex at a time or as numpy arrays. It has no systems."""
