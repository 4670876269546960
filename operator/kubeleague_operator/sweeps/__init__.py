"""Reconciles Sweeps, whose children are Leagues and a Tournament."""
