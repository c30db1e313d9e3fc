"""People in, meaning out."""
