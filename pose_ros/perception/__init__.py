"""A frame in, people out."""
