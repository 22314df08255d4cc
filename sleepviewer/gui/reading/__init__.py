"""The physician's panel beside the traces."""
