"""Lock files, and the recordings in them."""
