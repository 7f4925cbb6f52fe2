"""The base game as data: rules, art, the theme and the bundled mods."""
