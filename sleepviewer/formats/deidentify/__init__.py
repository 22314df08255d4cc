"""Coded copies of recordings, for a study."""
