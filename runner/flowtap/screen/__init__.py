"""Screens as data: parse, compress, locate, find again, test. Pure."""
