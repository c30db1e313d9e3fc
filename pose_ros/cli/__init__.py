"""The pose-ros command, one file per subcommand."""
