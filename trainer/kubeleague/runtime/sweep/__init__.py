"""Runs a Sweep on this machine, with a process for each trial."""
