"""A probability of apnea for each minute, from SpO2 or the ECG alone."""
