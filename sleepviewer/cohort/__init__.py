"""One job over many recordings."""
