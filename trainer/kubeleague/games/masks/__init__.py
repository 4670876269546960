"""Finds and reads the action masks of other libraries' games."""
