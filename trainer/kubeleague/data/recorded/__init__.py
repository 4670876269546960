"""Reads recorded play, for imitation."""
