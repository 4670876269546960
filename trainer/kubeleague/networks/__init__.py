"""The neural networks: bodies, heads, action distributions and weight files."""
