"""Coordinator, actor and learner, and the ways to run them: on Ray, in pods or in one process."""
