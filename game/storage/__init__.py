"""Files and folders: where they are, and how they are read and written."""
