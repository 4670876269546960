"""Runs the coordinator, the learners and the actors as Ray processes, and monitors them."""
