"""How the world grows: from spawn points or as an endless world, by one growth rule, and the passes that follow."""
