"""Adapters from other libraries' environments, which play one match each, to the batched game."""
