"""From decisions to rollouts, and from rollouts to better weights."""
