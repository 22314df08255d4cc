"""The optimiser of CMVODL-SSC."""

from sleepviewer.models.optimisers.multiverse import multiverse

__all__ = ["multiverse"]
