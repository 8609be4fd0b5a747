"""Plain-language Android test flows."""
