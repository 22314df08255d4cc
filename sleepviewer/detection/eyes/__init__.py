"""Eyes open or closed, and the alpha rhythm."""
