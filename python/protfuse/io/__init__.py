"""Reading proteins from files and objects, and writing tables."""
