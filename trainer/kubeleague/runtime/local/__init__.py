"""Runs a manifest on this machine."""
