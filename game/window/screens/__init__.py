"""The pages that need the disk: title, pause, saves, mods and settings. The Host does what they ask."""
