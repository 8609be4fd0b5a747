"""Lock files, and the index across them."""
