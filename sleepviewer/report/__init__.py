"""Reports as HTML, PDF and JSON."""
