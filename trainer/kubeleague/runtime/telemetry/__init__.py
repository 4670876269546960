"""Tells how a run is going, in words and as metrics."""
