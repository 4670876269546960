"""Trains players on what the actors send."""
