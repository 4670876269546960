"""Runs one role of a manifest in a pod."""
