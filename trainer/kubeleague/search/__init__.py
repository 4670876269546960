"""Gumbel tree search, which lets any network with a policy and a value look ahead."""
