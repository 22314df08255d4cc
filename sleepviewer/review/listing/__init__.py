"""The worklist: the studies under a folder, and how far each has come."""
