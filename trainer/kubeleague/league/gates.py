"""When a learning player's snapshot is due, and where it begins anew afterwards."""

import math

import numpy as np

from kubeleague.league.matchmaking import Matchmaker
from kubeleague.league.outlook import Outlook
from kubeleague.spec.league import LeagueSpec


def snapshot_is_due(matchmaker: Matchmaker) -> bool:
    outlook = matchmaker.outlook
    learner, gate = outlook.learner, outlook.gate
    if learner.steps >= _deadline(outlook):
        return True
    if gate.win_rate is None or learner.steps < _last_snapshot_steps(outlook) + gate.min_steps:
        return False
    # Or a player that has beaten a fixed target would take a snapshot after every update.
    if learner.matches_since_snapshot < outlook.spec.snapshot.min_matches:
        return False
    return all(
        outlook.knows(target) and outlook.win_rate(target) > gate.win_rate
        for target in matchmaker.strategy.targets()
        if target != outlook.own
    )


def steps_to_gate(outlook: Outlook) -> float:
    """The own steps until the gate may open, or must. Infinite once both are past."""
    marks = _last_snapshot_steps(outlook) + outlook.gate.min_steps, _deadline(outlook)
    steps = outlook.learner.steps
    return min((mark - steps for mark in marks if mark > steps), default=math.inf)


def weights_to_reset_to(
    outlook: Outlook, spec: LeagueSpec, random: np.random.Generator
) -> str | None:
    """None if the player goes on as it is."""
    player, state = outlook.spec, outlook.state
    if random.random() >= player.reset_chance:
        return None
    target = player.reset.to or ("start" if player.checkpoint else "earlier")
    mains = [main for main in spec.learning_players if main.role == "main" and main is not player]
    choices: list[str | None] = []
    if target == "earlier":
        for snapshot in outlook.snapshots_of([outlook.own]):
            met = [main.name for main in mains if state.payoffs.matches(snapshot.name, main.name)]
            rates = [state.payoffs.win_rate(snapshot.name, main) for main in met]
            if rates and player.reset.min_win_rate <= np.mean(rates) <= player.reset.max_win_rate:
                choices.append(snapshot.weights)
    if target != "start" and not choices:
        alike = (state.learning[main.name] for main in mains if player.has_the_shape_of(main))
        choices = [main.checkpoint.weights for main in alike if main.checkpoint]
    return choices[random.integers(len(choices))] if choices else outlook.learner.start


def _last_snapshot_steps(outlook: Outlook) -> int:
    newest = outlook.state.newest_snapshot(outlook.name)
    return newest.steps if newest else 0


def _deadline(outlook: Outlook) -> float:
    last, period = _last_snapshot_steps(outlook), outlook.gate.every_steps
    if period is None:
        return math.inf
    # Snapshots by steps alone fall on multiples, so that their lateness does not add up.
    return period + (last - last % period if outlook.gate.win_rate is None else last)
