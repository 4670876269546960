"""Puts a trained player to use: over HTTP, or as an exported model."""
