"""Fitting and tuning models."""
