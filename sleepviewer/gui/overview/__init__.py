"""The whole night at a glance."""
