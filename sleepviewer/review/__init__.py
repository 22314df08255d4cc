"""The open scoring: edits, undo, autosave and the queue."""
