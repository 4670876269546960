"""Plays a few random matches to infer what a game does not declare, for choosing defaults."""
