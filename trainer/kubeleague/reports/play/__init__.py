"""Lets a person play against a league's players, in the terminal or in a browser."""
