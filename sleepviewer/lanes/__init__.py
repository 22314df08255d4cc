"""Signals as lanes of a page, for the window and for the report."""
