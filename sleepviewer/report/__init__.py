"""Reports as HTML, PDF, JSON and Word."""
