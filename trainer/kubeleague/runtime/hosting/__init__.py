"""Runs coordinator, learners and actors as Ray's processes, and watches over them."""
