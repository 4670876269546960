"""The learning algorithms, and the interface through which the runtime uses them."""
