"""Fitting models of stages, of breathing and of the eyes to a lab's own nights."""
