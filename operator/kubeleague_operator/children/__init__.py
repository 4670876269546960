"""Builds the objects that a resource owns, and reads the live ones. No I/O, no decisions."""
