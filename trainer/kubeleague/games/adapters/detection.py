"""Chooses an environment's adapter by its attributes, so that its library need not be imported."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NoReturn

import gymnasium
import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.adapters.environment import Environment
from kubeleague.games.adapters.joint_spaces import JointSpacesAdapter, agent_keys
from kubeleague.games.adapters.simultaneous import RllibAdapter, SimultaneousAdapter
from kubeleague.games.adapters.single_agent import SingleAgentAdapter
from kubeleague.games.adapters.smac import SmacAdapter
from kubeleague.games.adapters.step_results import split_step
from kubeleague.games.adapters.turn_based import TurnBasedAdapter
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.masks.sources import MaskSources
from kubeleague.games.mistakes import WarnOnce
from kubeleague.games.random_actions import random_actions

Adapter = Callable[[Any, WarnOnce], Environment]

_RETURN_ONE = "return one environment, of which KubeLeague makes as many as it needs"
_WRAP = "wrap it in a kubeleague.Game"
# For each unsupported interface: the attributes that identify it, its name and the remedy.
_UNSUPPORTED = [
    (("step_async", "env_method"), "a vector environment of Stable-Baselines3", _RETURN_ONE),
    (("rand_step", "action_spec"), "a TorchRL environment", f"return the one inside, or {_WRAP}"),
    (("get_time_step", "game"), "OpenSpiel's rl_environment", "return its `game`"),
    (("apply_action", "get_game"), "an OpenSpiel state", "return its `get_game()`"),
    (("step_env",), "a JAX environment, as in gymnax or JaxMARL", _WRAP),
    (("behavior_specs",), "a Unity environment", "wrap it in ML-Agents' UnityParallelEnv"),
    (("get_payoffs", "get_player_id"), "an RLCard game", "use PettingZoo's form of it"),
    (
        ("share_observation_space",),
        "an environment for MAPPO or HARL, whose step() also returns a shared state",
        "wrap it so that step() returns lists of observations, rewards and dones, and the infos",
    ),
]


def choose_adapter(native: Any, mask_key: str) -> Adapter:
    """Choose the adapter for this environment, and for all others from the same factory."""
    if isinstance(native, type):
        _refuse(f"the class {native.__name__}", "return an instance of it")
    if hasattr(native, "agent_iter"):
        # Tianshou's PettingZooEnv wraps a turn-based game in a Gymnasium-style step().
        is_tianshou = "agent_idx" in vars(native) and hasattr(vars(native).get("env"), "agent_iter")
        return _adapter_of_inner("env") if is_tianshou else TurnBasedAdapter
    if type(native).__name__ == "turn_based_aec_to_parallel_wrapper":
        return _adapter_of_inner("aec_env")  # The wrapper would drop waiting agents' actions.
    if hasattr(native, "single_action_space") and getattr(native, "num_envs", 1) > 1:
        _refuse("a vector environment", f"{_RETURN_ONE}, or {_WRAP}")
    for names, interface, remedy in [] if _is_gymnasium_or_pettingzoo(native) else _UNSUPPORTED:
        if all(hasattr(native, name) for name in names):
            _refuse(interface, remedy)
    if hasattr(native, "reset") and hasattr(native, "step"):
        if adapter := _adapter_with_step(native, mask_key):
            return adapter
        if hasattr(native, "action_spec"):
            _refuse("a dm_env environment", "wrap it for Gymnasium or PettingZoo with Shimmy")
        _refuse(type(native).__name__, "give it an `observation_space` and an `action_space`")
    raise InputError(
        f"spec.game.name: it returned {type(native).__name__}, but a game is a PettingZoo, "
        "Gymnasium, RLlib-style, SMAC-style or OpenSpiel one, or a kubeleague.Game"
    )


def _adapter_with_step(native: Any, mask_key: str) -> Adapter | None:
    observation_space = getattr(native, "observation_space", None)
    if callable(observation_space):
        return SimultaneousAdapter
    has_spaces = observation_space is not None and hasattr(native, "action_space")
    if has_spaces and isinstance(observation_space, (list, tuple)) and agent_keys(native):
        return JointSpacesAdapter
    if any(hasattr(native, n) for n in ("possible_agents", "_agent_ids", "observation_spaces")):
        return RllibAdapter
    if not has_spaces and hasattr(native, "get_env_info") and hasattr(native, "get_obs"):
        return SmacAdapter
    # An environment of Gymnasium or Gym may have `agents` that mean something else.
    is_gym = hasattr(native, "unwrapped") and not isinstance(observation_space, gymnasium.Space)
    if hasattr(native, "agents") and not (is_gym or isinstance(native, gymnasium.Env)):
        return RllibAdapter
    if not has_spaces:
        return None
    is_joint = agent_keys(native) and _rewards_each_agent(native, mask_key)
    return JointSpacesAdapter if is_joint else SingleAgentAdapter


def _rewards_each_agent(native: Any, mask_key: str) -> bool:
    """Play one step, since only the reward tells several agents from one with nested spaces."""
    environment, random = JointSpacesAdapter(native, WarnOnce()), np.random.default_rng(0)
    # A single-agent game may raise when it is treated as multi-agent. If the game itself is at
    # fault, the first match hits the same error and reports it.
    with suppress(Exception):
        sources = MaskSources(environment, mask_key)
        tick, actions = environment.reset(0), {}
        for agent in environment.agents:
            observed, space = map(describe_space, environment.spaces(agent))
            legal = sources.find(agent, observed, space, tick.observations[agent], tick.infos)
            masks = {path: np.asarray(mask, bool)[None] for path, mask in legal.items()}
            actions[agent] = space.value_at(random_actions(space, masks, 1, random), 0)
        reward = split_step(native.step(environment.joint_action(actions)), None)[1]
        return isinstance(reward, list | tuple | Mapping) or np.size(reward) > 1
    return False


def _adapter_of_inner(name: str) -> Adapter:
    return lambda wrapper, warnings: TurnBasedAdapter(getattr(wrapper, name), warnings)


def _is_gymnasium_or_pettingzoo(native: Any) -> bool:
    """A Gymnasium or PettingZoo class has other libraries' attributes only by coincidence."""
    libraries = {base.__module__.partition(".")[0] for base in type(native).__mro__}
    return not libraries.isdisjoint({"gymnasium", "pettingzoo"})


def _refuse(what: str, remedy: str) -> NoReturn:
    raise InputError(f"spec.game.name: it returned {what}, which cannot be played; {remedy}")
