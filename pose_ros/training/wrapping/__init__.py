"""Makes model files of other people's networks, by putting our input and output around their graphs."""
