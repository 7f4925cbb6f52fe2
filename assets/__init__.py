"""The base game as data: its rules, art, the theme and the bundled mods."""
