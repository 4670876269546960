"""Numbered records and immutable files, in a folder or a bucket."""
