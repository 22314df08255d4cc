"""Apneas and hypopneas: each sensor's breaths, the sensors that work, the falls in them, and what followed."""
