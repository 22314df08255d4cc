"""Simulated nights, for the demo and for tests of logic."""
