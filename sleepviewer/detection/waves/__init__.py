"""The waves that stages are scored by: `find.find_waves`. Slow waves need numpy alone, for the first page."""
