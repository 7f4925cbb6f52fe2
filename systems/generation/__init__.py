"""World generation. Tiles grow from spawn points or come from an endless world, and one growth rule serves both."""
