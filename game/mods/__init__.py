"""From mods on the disk to rules in force."""
