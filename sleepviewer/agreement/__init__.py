"""Agreement between scorers."""
