"""A round of inter-scorer reliability: its samples, the blind work on them, and the results."""
