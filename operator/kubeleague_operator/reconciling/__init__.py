"""Reconciles a *run*: a League or a Tournament. Only `controller` and `publishing` do I/O."""
