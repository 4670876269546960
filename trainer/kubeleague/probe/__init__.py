"""Finds out from a few random matches what a game does not declare, for the defaults to go by."""
