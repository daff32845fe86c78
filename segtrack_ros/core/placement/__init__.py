"""Where the object should be: its extent, and the correlation filter that finds it."""
