"""Recordings and scorings on disk."""
