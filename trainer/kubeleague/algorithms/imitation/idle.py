"""The two halves of a player that learns nothing at present. Others can still play against it."""

from kubeleague.algorithms.interface import Batch, Collector, Reply, Trainer
from kubeleague.networks.weights import Networks


class IdleCollector(Collector):
    """Holds the weights that the player had when the actor connected, and sends nothing."""

    def __init__(self, networks: Networks) -> None:
        self.networks = networks

    def take(self, flush: bool) -> None:
        return None

    def receive(self, reply: Reply, update: int) -> None:
        pass


class IdleTrainer(Trainer):
    """Holds the player's weights, and is never ready for a step."""

    def default_reply(self) -> None:
        return None

    def add(self, batch: Batch) -> None:
        return None

    def is_ready(self) -> bool:
        return False

    def next_batch(self) -> None:
        return None

    def step(self, batch: Batch) -> None:
        return None
