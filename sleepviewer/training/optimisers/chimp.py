"""The optimiser of EDLCOA-ESC."""

from sleepviewer.models.optimisers.chimp import chimp

__all__ = ["chimp"]
