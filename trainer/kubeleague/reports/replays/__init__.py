"""Records single matches, and plays them back."""
