"""Fitting the stager to a lab's own nights."""
