"""A trained player, for use in the user's own program."""

from typing import Any

from kubeleague.errors import InputError
from kubeleague.games.adapters.openspiel_loading import OPENSPIEL
from kubeleague.games.interface import ROOT, Array
from kubeleague.networks.weights import Networks
from kubeleague.players.inference import choose, evaluate_queries, parse_query
from kubeleague.spec.sections.game import GameSpec


class Policy:
    """What `kubeleague.load` returns."""

    def __init__(self, networks: Networks, game: GameSpec) -> None:
        self._networks, self._game = networks, game

    def act(
        self,
        observation: Any,
        mask: Any = None,
        seat: int | str | None = None,
        state: Any = None,
        greedy: bool = False,
    ) -> tuple[Any, Any]:
        """Choose the action for one observation. Returns it, and the state for the next call.

        `mask` is true for each legal action, and defaults to the one that the observation holds.
        `seat`, a name or a number, is needed where seats have different networks, or where the
        observation does not tell the seat. `state` is a recurrent policy's memory: None as a match
        begins, and then what the seat's last call returned. Draws follow `torch.manual_seed`.
        """
        query = parse_query(self._networks, observation, mask, seat, state)
        (parameters, states), network = evaluate_queries([query]), query.network
        action = network.architecture.action.value_at(choose(network, parameters, greedy), 0)
        return action, None if states is None else states[0]

    def as_openspiel(self) -> Any:
        """This player as an `open_spiel.python.policy.Policy`, for an `openspiel:` game."""
        if not self._game.name.startswith(OPENSPIEL):
            raise InputError(f"{self._game.name} is not an {OPENSPIEL} game")
        if any(network.memory for network in self._networks):
            raise InputError(
                "an OpenSpiel policy sees one state at a time, but this one has memory"
            )
        # OpenSpiel's Python package is slow to import, and few callers need it.
        from kubeleague.players.openspiel_policy import OpenSpielPolicy

        return OpenSpielPolicy(self._game, self._probabilities)

    def _probabilities(self, observation: Array, mask: Array, seat: int) -> Array:
        query = parse_query(self._networks, observation, mask, seat, None)
        parameters, _ = evaluate_queries([query])
        return parameters[ROOT][0, 0].double().softmax(0).numpy()
