"""Reconciles Leagues. Only `controller` does I/O."""
