"""How the world grows: one rule, its two drivers, and the passes that follow."""
