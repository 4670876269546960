"""Carries SAC's critics and optimisers over to a fork with larger spaces."""

import numpy as np

from kubeleague.algorithms.moving_average import widened_average
from kubeleague.algorithms.optimizer_state import widened_optimizer_state
from kubeleague.algorithms.sac.critics import TwinCritics
from kubeleague.data.samples import subtree, under
from kubeleague.games.user_code import Trust
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.widening import Widening
from kubeleague.networks.wider_architecture import column_places
from kubeleague.networks.wider_network import widen_body


def widened_state(
    state: TensorTree, of_policy: Widening[Network], examples: TensorTree, trust: Trust
) -> TensorTree:
    networks = of_policy.old, of_policy.new
    old, new = (TwinCritics(n.architecture, n.distribution.width, trust) for n in networks)
    if examples:
        new.encoder.update_normaliser(examples, 1)
    of_critics = Widening(old, new)
    actions = new.encoder.width + column_places(*(n.architecture.action.leaves for n in networks))
    inputs = np.concatenate([widen_body(of_critics, old.encoder, new.encoder), actions])
    for critic in (old.first, old.second):
        of_critics.place_columns(critic.get_parameter("dense.0.weight"), inputs)

    optimisers = {
        **under("policy_adam", widened_optimizer_state(subtree("policy_adam", state), of_policy)),
        **under("critic_adam", widened_optimizer_state(subtree("critic_adam", state), of_critics)),
    }
    state = {key: values for key, values in state.items() if "_adam/" not in key} | optimisers
    return widened_average("targets", widened_average("critics", state, of_critics), of_critics)
