"""Behaviour cloning, from recorded play or from a teacher."""
