"""Running one step on one driver."""
