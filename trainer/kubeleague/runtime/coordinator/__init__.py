"""Owns a league's state, and writes its store."""
