"""Automatic sleep staging."""
