"""Training samples: how they are recorded, queued and split into minibatches."""
