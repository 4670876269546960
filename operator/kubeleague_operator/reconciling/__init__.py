"""Reconciles a *run*, which is a League or a Tournament. The decisions are pure functions."""
