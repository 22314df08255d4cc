"""The figures of a sleep report."""
