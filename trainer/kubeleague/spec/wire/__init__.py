"""The messages between the operator and the pods."""
