"""The batched game interface, the built-in games and the adapters for other people's."""
