"""`kubeleague serve`."""
