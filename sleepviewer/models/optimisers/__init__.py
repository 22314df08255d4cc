"""Searches for hyperparameters, behind the one interface in `search`."""
