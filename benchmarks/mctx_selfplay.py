"""The speed of DeepMind's mctx at Gumbel search in Pgx's Connect Four, as one compiled program.

The network is the one of `search_speed.py`, with random weights. Nothing is learnt.
"""

import argparse
import json
import time
from functools import partial

import jax
import jax.numpy as jnp
import mctx
import pgx
from pgx.experimental import auto_reset

GAME = pgx.make("connect_four")
BLOCKS, FILTERS, HIDDEN, WARM_UP_MOVES = 2, 32, 128, 4
SHAPES = [
    (3, 3, 2, FILTERS),
    *[(3, 3, FILTERS, FILTERS)] * (2 * BLOCKS),
    (6 * 7 * FILTERS, HIDDEN),
    (HIDDEN, 7 + 1),
]


def convolve(planes, layer):
    kernel, bias = layer
    layout = "NHWC", "HWIO", "NHWC"
    return jax.lax.conv_general_dilated(planes, kernel, (1, 1), "SAME", None, None, layout) + bias


def network(weights, states):
    stem, *blocks, dense, heads = weights
    planes = jax.nn.relu(convolve(states.observation.astype(stem[0].dtype), stem))
    for first, second in zip(blocks[::2], blocks[1::2], strict=True):
        planes = jax.nn.relu(planes + convolve(jax.nn.relu(convolve(planes, first)), second))
    features = jax.nn.relu(planes.reshape(len(planes), -1) @ dense[0] + dense[1])
    outputs = (features @ heads[0] + heads[1]).astype(jnp.float32)
    return jnp.where(states.legal_action_mask, outputs[:, :7], -1e9), outputs[:, 7]


def simulate(weights, key, actions, states):
    after = jax.vmap(GAME.step)(states, actions)
    logits, values = network(weights, after)
    rewards = after.rewards[jnp.arange(len(actions)), states.current_player]
    discounts = jnp.where(after.terminated, 0.0, -1.0)
    values = jnp.where(after.terminated, 0.0, values)
    output = mctx.RecurrentFnOutput(
        reward=rewards, discount=discounts, prior_logits=logits, value=values
    )
    return output, after


@partial(jax.jit, static_argnums=0)
def move(simulations, weights, states, key):
    key, search_key, reset_key = jax.random.split(key, 3)
    logits, values = network(weights, states)
    root = mctx.RootFnOutput(prior_logits=logits, value=values, embedding=states)
    search = mctx.gumbel_muzero_policy(
        weights, search_key, root, simulate, simulations, ~states.legal_action_mask
    )
    step = jax.vmap(auto_reset(GAME.step, GAME.init))
    return step(states, search.action, jax.random.split(reset_key, len(values))), key


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--games", type=int, default=256)
    parser.add_argument("--simulations", type=int, default=32)
    parser.add_argument("--precision", choices=["float32", "bfloat16"], default="float32")
    options = parser.parse_args()
    key, draw = jax.random.PRNGKey(0), jax.nn.initializers.lecun_normal()
    weights = [
        (draw(key, s, options.precision), jnp.zeros(s[-1], options.precision)) for s in SHAPES
    ]
    playing, ends = (jax.vmap(GAME.init)(jax.random.split(key, options.games)), key), []
    while len(timed := ends[WARM_UP_MOVES:]) < 2 or timed[-1] - timed[0] < options.seconds:
        playing = jax.block_until_ready(move(options.simulations, weights, *playing))
        ends.append(time.perf_counter())
    speed = (len(timed) - 1) * options.games * options.simulations / (timed[-1] - timed[0])
    print(json.dumps({**vars(options), "simulations_per_second": round(speed)}))


if __name__ == "__main__":
    main()
