"""A tournament as a plan: whom it pairs, what it keeps and how it ranks."""
