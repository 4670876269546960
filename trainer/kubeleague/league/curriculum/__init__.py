"""Curricula: the version of the game that each training match uses."""
