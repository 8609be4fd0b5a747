"""One module for each family of steps."""
