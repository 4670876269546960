"""Describes a league's state for the terminal, the operator and Prometheus."""

import math
from typing import Any

from kubeleague.league.plan import LeaguePlan
from kubeleague.league.ratings.standings import leaderboard
from kubeleague.league.stopping import steps_left
from kubeleague.league.warnings import warnings
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.spec.wire.progress import Progress, Stage


def league_progress(
    config: LeagueConfig, plan: LeaguePlan, stage: Stage, speed: float, **others: Any
) -> Progress:
    """`speed` is in steps a second. `others` are the fields about the workers and the store."""
    state, spec, has_winner = plan.state, config.spec, config.game.has_winner
    seconds_left = min(
        steps_left(spec, state) / speed if speed else math.inf,
        max(0, spec.stop.seconds - state.seconds) if spec.stop.seconds else math.inf,
    )
    board, summaries = leaderboard(state, config.rules), plan.summary_totals()
    players = [state.learning[player.name] for player in spec.learning_players]
    return Progress(
        league=config.league,
        stage=stage,
        settings=config.settings,
        learner_pods=spec.learner_pods,
        warnings=list(warnings(spec, state, config.rules)),
        stop_reason=state.stopped.reason if state.stopped else None,
        steps=state.steps,
        matches=state.matches,
        seconds=state.seconds,
        steps_per_second=speed,
        seconds_left=seconds_left if stage == "training" and seconds_left < math.inf else None,
        pool_size=len(state.pool),
        leaderboard=board,
        best=best.name if (best := state.best(has_winner)) else None,
        evaluations=[player.evaluation for player in players if player.evaluation],
        curriculum=[curriculum.progress() for curriculum in plan.curricula.values()],
        cloning=[player.name for player in players if player.is_cloning],
        clones={player.name: player.clone.accuracy for player in players if player.clone},
        snapshot_ages={player.name: state.snapshot_age(player.name) for player in players},
        win_rates={
            player.name: {
                row.name: state.payoffs.win_rate(player.name, row.name)
                for row in board
                if has_winner and state.payoffs.matches(player.name, row.name)
            }
            for player in players
        },
        totals=summaries.totals,
        recent=summaries.last,
        algorithms={p.name: p.algorithm_settings.section for p in spec.learning_players},
        **others,
    )
