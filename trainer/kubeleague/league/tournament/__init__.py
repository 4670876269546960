"""The logic of a tournament: whom it pairs, what it saves and how it ranks."""
