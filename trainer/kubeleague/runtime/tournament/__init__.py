"""Runs a Tournament, on the same actors and store as a League."""
