"""Running many flows on many devices."""
