"""Decides when players enter and leave the pool, and when a learner copies other weights."""
