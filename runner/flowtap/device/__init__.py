"""The platforms that flows run on, and connecting to their devices."""
