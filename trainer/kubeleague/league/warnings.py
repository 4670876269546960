"""What keeps a league from learning, although it runs."""

from collections.abc import Iterator

from kubeleague.league.state import LeagueState
from kubeleague.spec.league import LeagueSpec

# A schedule that ends with the training is overrun a little.
_OVERRUN = 1.05


def warnings(spec: LeagueSpec, state: LeagueState) -> Iterator[str]:
    for player in spec.learning_players:
        schedule, steps = (
            player.ppo.learning_rate_schedule,
            state.learning[player.name].schedule_steps,
        )
        if schedule and not schedule.to and steps > _OVERRUN * schedule.steps:
            yield (
                f"{player.name} learns nothing, since its learning rate reached 0 at "
                f"{schedule.steps:,} steps; raise ppo.learningRateSchedule.steps"
            )
