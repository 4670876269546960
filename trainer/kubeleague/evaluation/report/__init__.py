"""`kubeleague report`, and the same curves for TensorBoard."""
