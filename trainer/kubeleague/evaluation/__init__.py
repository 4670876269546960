"""Loads, checks and compares players outside of training."""
