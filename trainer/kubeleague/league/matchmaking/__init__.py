"""Chooses the opponents of each learning player."""
