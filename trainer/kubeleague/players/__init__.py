"""The controllers that choose actions: networks, scripts and remote players."""
