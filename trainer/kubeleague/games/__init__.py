"""The batched game interface, the built-in games, and adapters for other libraries' games."""
