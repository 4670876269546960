"""The players of a single match."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from kubeleague.data.recorded.replay_file import Prediction, Step
from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Game, Indices
from kubeleague.games.user_code import Trust
from kubeleague.league.tickets import Ticket
from kubeleague.networks.transfer import CPU
from kubeleague.players.scripted import ScriptFactory
from kubeleague.reports.replays.predictions import prediction_of
from kubeleague.reports.replays.single_match import SingleMatch
from kubeleague.runtime.actor.controller_registry import ActiveController, ControllerRegistry
from kubeleague.spec.sections.game import GameSpec

# In a crowd, the predictions of all seats would be far larger than the rest of a replay.
_MAX_PREDICTIONS_OF_A_STEP = 4


class SeatedPlayers:
    """Chooses the actions of a `SingleMatch`, with the controllers of a ticket's first lineup."""

    def __init__(
        self,
        game: Game,
        description: GameDescription,
        spec: GameSpec,
        ticket: Ticket,
        fetch_weights: Callable[[str], bytes],
        trust: Trust,
    ) -> None:
        scripts = ScriptFactory(game, description, trust, np.random.default_rng(ticket.first_seed))
        self._registry = ControllerRegistry(scripts, spec, 1, fetch_weights, CPU)
        self._numbers = self._registry.acquire(ticket)[0]

    def begin(self, match: SingleMatch) -> None:
        """Makes the players forget any earlier match."""
        for active, rows in self._controllers_of(range(len(self._numbers)), self._numbers):
            if active.controller.has_state:
                active.controller.begin(rows, np.full(len(rows), match.seed))

    def choose(self, match: SingleMatch) -> tuple[Step, dict[str, Prediction]]:
        """The movers' actions, and the predictions of those that have any."""
        is_opening = len(match.steps) < match.spec.opening_moves
        numbers = self._registry.openers if is_opening else self._numbers
        step: Step = {}
        shown: dict[str, Prediction] = {}
        for active, rows in self._controllers_of(match.movers, numbers):
            view = match.game.observe(active.kind, rows)
            actions, predictions = active.controller.act_with_predictions(rows, view)
            for index, seat in enumerate(rows.tolist()):
                name = match.game.seats[seat].name
                step[name] = {path: part[index].tolist() for path, part in actions.items()}
                if predictions and len(shown) < _MAX_PREDICTIONS_OF_A_STEP:
                    shown[name] = prediction_of(match, seat, step[name], predictions, index)
        return step, shown

    def remind(self, match: SingleMatch) -> None:
        """Shows the movers that have memory a position whose step is already known."""
        for active, rows in self._controllers_of(match.movers, self._numbers):
            if active.controller.has_state:
                active.controller.act(rows, match.game.observe(active.kind, rows))

    def _controllers_of(
        self, seats: Sequence[int], numbers: Sequence[int]
    ) -> Iterator[tuple[ActiveController, Indices]]:
        for number, active in self._registry.active.items():
            if rows := [seat for seat in seats if numbers[seat] == number]:
                yield active, np.array(rows)
