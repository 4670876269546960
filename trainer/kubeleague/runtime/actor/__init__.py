"""Plays tickets, and sends what it played to the learners and the coordinator."""
