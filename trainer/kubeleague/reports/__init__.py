"""Reports and tables about a run, and replays of its matches."""
