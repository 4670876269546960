"""Builds the objects that a resource owns, and reads their state. No I/O and no decisions."""
