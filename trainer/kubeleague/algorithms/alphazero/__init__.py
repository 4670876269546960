"""Gumbel AlphaZero, which learns the policies and values that its own search finds."""
