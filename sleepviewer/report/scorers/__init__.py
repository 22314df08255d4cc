"""The parts of the report of an agreement study."""
