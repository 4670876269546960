"""Reconciles a *run*: a League or a Tournament. Only `controller` does I/O."""
