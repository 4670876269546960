"""Advantage actor-critic (A2C), a policy-gradient algorithm, as a plug-in for KubeLeague."""

import torch

import kubeleague


class ActorCritic(kubeleague.Algorithm):
    """The manifest's `algorithm.params` are the arguments of the constructor."""

    def __init__(self, learning_rate=1e-3, entropy_weight=0.1, batch_size=512):
        self.learning_rate = learning_rate
        self.entropy_weight = entropy_weight
        self.batch_size = batch_size

    def collector(self, networks, context):
        """The collector runs on each actor. It plays, and computes each decision's advantage."""
        return kubeleague.RolloutCollector(networks, context, discount=0.99, gae_lambda=0.8)

    def trainer(self, networks, context):
        """The trainer runs on the learner, and updates the weights."""
        return ActorCriticTrainer(networks, context, self)


class ActorCriticTrainer(kubeleague.RolloutTrainer):
    def __init__(self, networks, context, settings):
        super().__init__(networks, context, batch_size=settings.batch_size)
        self.entropy_weight = settings.entropy_weight
        # An optimiser in a public attribute is saved with the player, and restored on resuming.
        self.optimizer = torch.optim.Adam(networks.parameters(), settings.learning_rate)

    def update(self, network, samples):
        """Passes once over a batch, and returns the metrics of its last gradient step."""
        for minibatch in self.minibatches(samples, 128):
            output = self.evaluate(network, minibatch)
            policy_loss = -(output.log_prob * minibatch["advantage"]).mean()
            value_loss = (output.value - minibatch["target"]).square().mean()
            loss = policy_loss + 0.5 * value_loss - self.entropy_weight * output.entropy.mean()
            loss += 0.1 * output.bounds_loss.mean()  # It is 0 unless actions are continuous.

            self.optimizer.zero_grad()
            loss.backward()
            # With `learners.shards`, each shard has a part of the minibatch.
            self.context.group.average_gradients(network.parameters(), minibatch)
            gradient_norm = torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            self.optimizer.step()
        return {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "gradient_norm": gradient_norm,
        }
