"""Suggested events."""
