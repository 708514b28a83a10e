"""A regression lab in the terminal."""
