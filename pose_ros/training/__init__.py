"""Data, training, scoring and export."""
