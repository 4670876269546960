"""Rates the frozen players, and chooses the matches that are played for that."""
