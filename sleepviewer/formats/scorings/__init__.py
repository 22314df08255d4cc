"""Scorings in other programs' formats and in ours: a module for each format or family."""
