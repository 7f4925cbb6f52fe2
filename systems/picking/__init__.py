"""From the pointer to a hex, and from what was asked for to commands."""
