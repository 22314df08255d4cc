"""The search that every optimiser runs in."""

from sleepviewer.models.optimisers.search import Range, minimise

__all__ = ["Range", "minimise"]
