"""Filters, resampling, spectra and envelopes."""
