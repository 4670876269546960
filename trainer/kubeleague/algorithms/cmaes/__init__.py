"""The evolution strategy CMA-ES."""
