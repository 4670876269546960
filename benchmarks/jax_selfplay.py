"""The speed of Connect Four self-play in JAX, where playing and learning are one compiled program.

This is the style of PureJaxRL, on Pgx's game. One 2x256 ReLU MLP plays both seats, and PPO trains
it once on every move. There is no league, and nothing is saved.
"""

import argparse
import itertools
import json
import time
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
import pgx
from pgx.experimental import auto_reset

GAME = pgx.make("connect_four")
WIDTHS = (6 * 7 * 2, 256, 256, 7 + 1)
BATCH, MINIBATCH, WARM_UP_ITERATIONS = 16384, 2048, 4
DISCOUNT, GAE_LAMBDA, CLIP, VALUE_WEIGHT, ENTROPY_WEIGHT = 0.99, 0.8, 0.2, 0.5, 0.1
OPTIMIZER = optax.chain(optax.clip_by_global_norm(1.0), optax.adam(1e-3))


class Decision(NamedTuple):
    observation: jax.Array
    mask: jax.Array
    action: jax.Array
    log_prob: jax.Array
    value: jax.Array


def initial_weights(key):
    shapes = list(itertools.pairwise(WIDTHS))
    keys, draw = jax.random.split(key, len(shapes)), jax.nn.initializers.lecun_normal()
    return [
        (draw(own, shape), jnp.zeros(shape[1])) for own, shape in zip(keys, shapes, strict=True)
    ]


def network(dtype, weights, observation, mask):
    """The log-probabilities of the moves, and the value for the player who is to move."""
    outputs = observation.reshape(-1, WIDTHS[0]).astype(dtype)
    for depth, (matrix, bias) in enumerate(weights):
        inputs = jax.nn.relu(outputs) if depth else outputs
        outputs = inputs @ matrix.astype(dtype) + bias.astype(dtype)
    logits, values = jnp.split(outputs.astype(jnp.float32), [7], axis=1)
    return jax.nn.log_softmax(jnp.where(mask, logits, -1e9)), values[:, 0]


def of_actions(log_probs, actions):
    return jnp.take_along_axis(log_probs, actions[:, None], axis=1)[:, 0]


def rollout(policy, states, key):
    def move(states, key):
        count, (action_key, reset_key) = len(states.rewards), jax.random.split(key)
        seen = states.observation, states.legal_action_mask
        log_probs, values = policy(*seen)
        actions = jax.random.categorical(action_key, log_probs)
        step = jax.vmap(auto_reset(GAME.step, GAME.init))
        after = step(states, actions, jax.random.split(reset_key, count))
        rewards = of_actions(after.rewards, states.current_player)
        decision = Decision(*seen, actions, of_actions(log_probs, actions), values)
        return after, (decision, rewards, after.terminated)

    return jax.lax.scan(move, states, jax.random.split(key, BATCH // len(states.rewards)))


def advantages_of(values, last_values, rewards, ended):
    # The next position belongs to the opponent, so its value counts with the opposite sign.
    discounts = jnp.where(ended, 0, -DISCOUNT)
    errors = rewards + discounts * jnp.vstack([values[1:], last_values]) - values

    def accumulate(later, now):
        advantage = now[0] + GAE_LAMBDA * now[1] * later
        return advantage, advantage

    return jax.lax.scan(accumulate, 0 * last_values, (errors, discounts), reverse=True)[1]


def ppo_loss(weights, dtype, played, advantages):
    log_probs, values = network(dtype, weights, played.observation, played.mask)
    ratios = jnp.exp(of_actions(log_probs, played.action) - played.log_prob)
    surrogate = jnp.minimum(ratios * advantages, jnp.clip(ratios, 1 - CLIP, 1 + CLIP) * advantages)
    value_errors = values - (played.value + advantages)
    entropy = -jnp.sum(jnp.exp(log_probs) * log_probs, axis=1)
    return jnp.mean(VALUE_WEIGHT * value_errors**2 - surrogate - ENTROPY_WEIGHT * entropy)


@partial(jax.jit, static_argnums=0)
def iteration(dtype, learner, states, key):
    def gradient_step(learner, minibatch):
        weights, moments = learner
        changes, moments = OPTIMIZER.update(jax.grad(ppo_loss)(weights, dtype, *minibatch), moments)
        return (optax.apply_updates(weights, changes), moments), None

    policy = partial(network, dtype, learner[0])
    next_key, rollout_key, order_key = jax.random.split(key, 3)
    states, (played, rewards, ended) = rollout(policy, states, rollout_key)
    _, last_values = policy(states.observation, states.legal_action_mask)
    batch = played, advantages_of(played.value, last_values, rewards, ended)
    order = jax.random.permutation(order_key, BATCH).reshape(-1, MINIBATCH)
    minibatches = jax.tree.map(lambda column: jax.lax.collapse(column, 0, 2)[order], batch)
    return jax.lax.scan(gradient_step, learner, minibatches)[0], states, next_key


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--games", type=int, default=4096)
    parser.add_argument("--precision", choices=["float32", "bfloat16"], default="float32")
    options = parser.parse_args()
    weights_key, games_key, key = jax.random.split(jax.random.PRNGKey(0), 3)
    weights = initial_weights(weights_key)
    states = jax.vmap(GAME.init)(jax.random.split(games_key, options.games))
    training, ends = ((weights, OPTIMIZER.init(weights)), states, key), []
    while len(timed := ends[WARM_UP_ITERATIONS:]) < 2 or timed[-1] - timed[0] < options.seconds:
        training = jax.block_until_ready(iteration(options.precision, *training))
        ends.append(time.perf_counter())
    speed = (len(timed) - 1) * BATCH / (timed[-1] - timed[0])
    print(json.dumps({**vars(options), "steps_per_second": round(speed)}))


if __name__ == "__main__":
    main()
