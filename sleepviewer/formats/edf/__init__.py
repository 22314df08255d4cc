"""EDF, EDF+ and BDF files, read a window at a time."""
