"""The panes of traces."""
