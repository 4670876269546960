"""The resources League, Tournament and Sweep, and their statuses."""
