"""The program: the command line, the running game, its window, and its files."""
