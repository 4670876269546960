"""Adapts other libraries' environments, which play one match each, to the batched `Game`."""
