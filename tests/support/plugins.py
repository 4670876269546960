"""Algorithms that a user might write, most of them with one mistake."""

import torch

import kubeleague


class Trainer(kubeleague.RolloutTrainer):
    """Has one of each kind of attribute that is saved, and an optimiser for each network."""

    def __init__(self, networks, context, rate=0.01):
        super().__init__(networks, context, batch_size=256)
        self.rate = rate
        self.optimizers = {own: torch.optim.Adam(own.parameters(), rate) for own in networks}
        self.seen, self.baseline = torch.zeros(()), torch.nn.Linear(1, 1)
        self._buffer = torch.zeros(3)

    def update(self, network, samples):
        self.seen += len(samples["advantage"])
        for minibatch in self.minibatches(samples, 128):
            output = self.evaluate(network, minibatch)
            value_loss = (output.value - minibatch["target"]).square()
            self.minimise(network, (value_loss - output.log_prob * minibatch["advantage"]).mean())
        return {"seen": self.seen, "rate": self.rate, 'odd "name"\n': 1, "unknown": torch.nan}

    def minimise(self, network, loss):
        self.optimizers[network].zero_grad()
        loss.backward()
        self.optimizers[network].step()


class Sound(kubeleague.Algorithm):
    trainer_class = Trainer

    def __init__(self, rate=0.01):
        self.rate = rate

    def collector(self, networks, context):
        return kubeleague.RolloutCollector(networks, context)

    def trainer(self, networks, context):
        return self.trainer_class(networks, context, self.rate)


def _with_trainer(**methods):
    return type("Faulty", (Sound,), {"trainer_class": type("Mine", (Trainer,), methods)})


def _sharded_update(self, network, samples):
    for minibatch in self.minibatches(samples, 128):
        output = self.evaluate(network, minibatch)
        self.optimizers[network].zero_grad()
        (-output.log_prob * minibatch["advantage"]).mean().backward()
        self.context.group.average_gradients(network.parameters(), minibatch)
        self.optimizers[network].step()
    return {}


Sharded = _with_trainer(update=_sharded_update)


class NoSubclass:
    pass


class NoTrainer(kubeleague.Algorithm):
    collector = Sound.collector


class ReturnsNothing(Sound):
    def collector(self, networks, context):
        kubeleague.RolloutCollector(networks, context)


class NoUpdate(Sound):
    trainer_class = type("Mine", (kubeleague.RolloutTrainer,), {})


NoSuperInit = _with_trainer(__init__=lambda *_: None)
NoMetrics = _with_trainer(update=lambda *_: None)
VectorMetric = _with_trainer(update=lambda _, network, samples: {"loss": samples["target"]})
NoStep = _with_trainer(minimise=lambda *_: None)
WrongColumn = _with_trainer(update=lambda _, network, samples: samples["rewards"])
EmptyBatch = _with_trainer(batch_size=property(lambda _: 0, lambda *_: None))
OwnSamples = _with_trainer(update=lambda self, _, samples: setattr(self, "samples", samples))
CannotResume = _with_trainer(load_state_dict=lambda *_: 1 / 0)
